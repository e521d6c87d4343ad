package archive

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
)

// qidoLimits are the values of the parameter limit that are tried in turn, since some archives answer 400 to one that
// they find too high. Google takes up to 5,000, AWS 1,000 and Azure 200.
var qidoLimits = []int{maxMatches, 1000, 200, 50}

// qidoSearch runs the queries of a listing by QIDO-RS, page by page.
type qidoSearch struct {
	client *dicomweb.Client
	ping   func(context.Context) error
	// refusedLimits is how many of qidoLimits the archive has been found to refuse.
	refusedLimits atomic.Int32
}

// enforcesLimit tells whether the archive has refused a limit that was too high. Such an archive does not cut an answer
// short in silence, and expects to be asked for the rest by offset. It is false for a nil search.
func (q *qidoSearch) enforcesLimit() bool { return q != nil && q.refusedLimits.Load() > 0 }

// find is the archive's [findFunc].
func (q *qidoSearch) find(ctx context.Context, level dimse.Level, keys attributes) ([]attributes, bool, error) {
	return q.findFrom(ctx, level, keys, 0)
}

// findFrom is [qidoSearch.find] for the matches from an offset on. It asks for further pages for as long as they bring
// new matches. That gets past the cap of some archives, but not of all.
func (q *qidoSearch) findFrom(
	ctx context.Context, level dimse.Level, keys attributes, offset int,
) (found []attributes, capped bool, err error) {
	resource, uidTag := qidoResource(level, keys)
	parameters := qidoParameters(level, keys)
	seen := map[string]bool{}
	for len(found) < maxMatches {
		if offset > 0 {
			parameters.Set("offset", strconv.Itoa(offset))
		}
		page, limit, err := q.page(ctx, resource, parameters)
		if notFound(err) && level != dimse.Study {
			// The study or series was deleted since it was listed, unless the whole service is gone.
			return found, false, q.ping(ctx)
		}
		if err != nil {
			return found, false, err
		}

		before := len(found)
		for _, result := range page {
			// A match may come twice, when an arrival has shifted the pages.
			match := keys.resultFrom(result.Texts)
			if !seen[match[uidTag]] {
				seen[match[uidTag]] = true
				found = append(found, match)
			}
		}
		if len(found) == before {
			// A full page of repeats shows that the archive ignores the offset, and has more.
			return found, len(page) >= limit, nil
		}
		// An answer with a single match is not suspected of being capped, which saves a request.
		if len(found) == 1 {
			return found, false, nil
		}
		offset += len(page)
	}
	return found, true, nil
}

// page asks for one page, with the highest limit that the archive takes. It also returns that limit.
func (q *qidoSearch) page(
	ctx context.Context, resource string, parameters url.Values,
) (matches []dicomweb.Attributes, limit int, err error) {
	for i := int(q.refusedLimits.Load()); i < len(qidoLimits); i++ {
		limit = qidoLimits[i]
		parameters.Set("limit", strconv.Itoa(limit))
		matches, err = q.client.Search(ctx, resource, parameters)
		if err == nil {
			// A 400 may have other causes. Only a success with a lower limit shows that the limit was at fault.
			q.refusedLimits.Store(max(int32(i), q.refusedLimits.Load()))
		}
		if !dicomweb.HasStatus(err, http.StatusBadRequest) {
			break
		}
	}
	return matches, limit, err
}

// qidoResource returns the path to search at a level, and the attribute that identifies a match there.
func qidoResource(level dimse.Level, keys attributes) (path string, uidTag tag.Tag) {
	seriesPath := "/studies/" + keys[tag.StudyInstanceUID] + "/series"
	switch level {
	case dimse.Study:
		return "/studies", tag.StudyInstanceUID
	case dimse.Image:
		if keys[tag.SeriesInstanceUID] == "" {
			return "/studies/" + keys[tag.StudyInstanceUID] + "/instances", tag.SOPInstanceUID
		}
		return seriesPath + "/" + keys[tag.SeriesInstanceUID] + "/instances", tag.SOPInstanceUID
	default:
		return seriesPath, tag.SeriesInstanceUID
	}
}

// qidoParameters returns the query parameters for the keys that [qidoResource] does not put in the path.
func qidoParameters(level dimse.Level, keys attributes) url.Values {
	parameters := url.Values{}
	var returnKeys []string
	for t, value := range keys {
		inPath := level != dimse.Study && (t == tag.StudyInstanceUID || t == tag.SeriesInstanceUID)
		if value == "" {
			returnKeys = append(returnKeys, dicomweb.Key(t))
		} else if !inPath {
			parameters.Set(dicomweb.Key(t), value)
		}
	}
	parameters.Set("includefield", strings.Join(returnKeys, ","))
	return parameters
}
