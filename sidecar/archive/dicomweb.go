package archive

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
)

// dicomwebArchive is an archive that Akin reaches by QIDO-RS, WADO-RS and STOW-RS.
type dicomwebArchive struct {
	dicomweb.Client
	*queryLister
}

func newDICOMwebArchive(cfg *config.Archive) dicomwebArchive {
	w := dicomwebArchive{Client: dicomweb.Client{URL: cfg.DICOMwebURL, HTTP: httpClient(cfg)}}
	w.queryLister = &queryLister{find: w.qidoFind}
	return w
}

// qidoFind is the archive's [findFunc]. It asks for further pages by offset for as long as they bring new matches.
// That gets past the cap of some archives, but not of all.
func (w dicomwebArchive) qidoFind(ctx context.Context, level dimse.Level, keys attributes) ([]attributes, bool, error) {
	resource, uidTag := qidoResource(level, keys)
	parameters := qidoParameters(level, keys)
	var found []attributes
	seen := map[string]bool{}
	for len(found) < maxMatches {
		page, err := w.Search(ctx, resource, parameters)
		if notFound(err) && level != dimse.Study {
			// The study or series was deleted since it was listed, unless the whole service is gone.
			return found, false, w.Ping(ctx)
		}
		before := len(found)
		for _, result := range page {
			match := keys.resultFrom(result.Texts)
			if !seen[match[uidTag]] {
				seen[match[uidTag]] = true
				found = append(found, match)
			}
		}
		if err != nil {
			return found, false, err
		}
		// An answer with a single match is not suspected of being capped, which saves a request.
		if len(found) == before || len(found) == 1 {
			return found, false, nil
		}
		parameters.Set("offset", strconv.Itoa(len(found)))
	}
	return found, true, nil
}

// qidoResource returns the path to search at a level, and the attribute that identifies a match there.
func qidoResource(level dimse.Level, keys attributes) (path string, uidTag tag.Tag) {
	seriesPath := "/studies/" + keys[tag.StudyInstanceUID] + "/series"
	switch level {
	case dimse.Study:
		return "/studies", tag.StudyInstanceUID
	case dimse.Image:
		return seriesPath + "/" + keys[tag.SeriesInstanceUID] + "/instances", tag.SOPInstanceUID
	default:
		return seriesPath, tag.SeriesInstanceUID
	}
}

// qidoParameters returns the query parameters for the keys that [qidoResource] does not put in the path.
func qidoParameters(level dimse.Level, keys attributes) url.Values {
	parameters := url.Values{"limit": {strconv.Itoa(maxMatches)}}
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

// Ping implements [Archive]. It searches for a UID that no study has, which costs the archive little.
func (w dicomwebArchive) Ping(ctx context.Context) error {
	noSuchStudy := url.Values{dicomweb.Key(tag.StudyInstanceUID): {dicomio.ImplementationClassUID}}
	_, err := w.Search(ctx, "/studies", noSuchStudy)
	if notFound(err) {
		return fmt.Errorf("%w: %s is not the root of a DICOMweb service", err, w.URL)
	}
	return err
}

func notFound(err error) bool {
	status, ok := errors.AsType[*dicomweb.StatusError](err)
	return ok && (status.Code == http.StatusNotFound || status.Code == http.StatusGone)
}

// Holds implements [Archive] by QIDO-RS.
func (w dicomwebArchive) Holds(ctx context.Context, i event.Instance) (bool, error) {
	resource, _ := qidoResource(dimse.Image, uniqueKeys(i))
	matches, err := w.Search(ctx, resource, url.Values{dicomweb.Key(tag.SOPInstanceUID): {i.SOPInstanceUID}})
	if notFound(err) {
		// Either the study or the whole service is gone. A ping shows which.
		return false, w.Ping(ctx)
	}
	holds := slices.ContainsFunc(matches, func(match dicomweb.Attributes) bool {
		return match.Text(tag.SOPInstanceUID) == i.SOPInstanceUID
	})
	return holds, err
}

// Fetch implements [Archive] by WADO-RS.
func (w dicomwebArchive) Fetch(ctx context.Context, i event.Instance) ([]byte, error) {
	object, err := w.Retrieve(ctx, i.StudyInstanceUID, i.SeriesInstanceUID, i.SOPInstanceUID)
	if notFound(err) {
		return nil, ErrAbsent
	}
	return object, err
}
