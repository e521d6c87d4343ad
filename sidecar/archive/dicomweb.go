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
	"example.com/akin/sidecar/ingest/intake"
)

// dicomwebArchive is an archive that Akin reaches by QIDO-RS, WADO-RS and STOW-RS.
type dicomwebArchive struct {
	dicomweb.Client
	*queryLister
}

func newDICOMwebArchive(cfg *config.Archive) dicomwebArchive {
	w := dicomwebArchive{Client: dicomweb.Client{URL: cfg.DICOMwebURL, HTTP: httpClient(&cfg.Credentials, cfg.TLS)}}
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

func notFound(err error) bool { return hasStatus(err, http.StatusNotFound, http.StatusGone) }

// hasStatus tells whether an error is an answer with one of some HTTP statuses.
func hasStatus(err error, codes ...int) bool {
	status, ok := errors.AsType[*dicomweb.StatusError](err)
	return ok && slices.Contains(codes, status.Code)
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

// Store implements [Archive] by STOW-RS. If the answer neither names the instance nor refuses it, a query decides.
func (w dicomwebArchive) Store(ctx context.Context, object []byte) error {
	storeErr := w.Client.Store(ctx, object)
	if !errors.Is(storeErr, dicomweb.ErrUnconfirmed) {
		return storeErr
	}
	parsed, err := dicomio.Parse(object)
	if err != nil {
		return storeErr
	}
	held, err := w.Holds(ctx, intake.Name(parsed.Dataset))
	if err != nil {
		return fmt.Errorf("%w, and the query for it failed: %w", storeErr, err)
	}
	if !held {
		return fmt.Errorf("%w, and a query does not find it", storeErr)
	}
	return nil
}

// ReportsIn implements [Archive] by a QIDO-RS search among the instances of the study.
func (w dicomwebArchive) ReportsIn(ctx context.Context, studyUID string) ([]event.Instance, error) {
	if !dicomio.SafeUID(studyUID) {
		return nil, errMalformedStudyUID
	}
	keys := uniqueKeys(event.Instance{StudyInstanceUID: studyUID})
	keys[tag.SOPClassUID] = ""
	keys[tag.Modality] = reportModality
	matches, capped, err := w.qidoFind(ctx, dimse.Image, keys)
	if err != nil {
		return nil, err
	}
	if capped {
		return nil, fmt.Errorf("QIDO-RS: study %s has too many reports to list", studyUID)
	}

	var reports []event.Instance
	for _, match := range matches {
		// A server may ignore a matching key that it does not support.
		if modality := match[tag.Modality]; modality != "" && modality != reportModality {
			continue
		}
		report := match.with(tag.StudyInstanceUID, studyUID).instance()
		if !dicomio.SafeUID(report.SeriesInstanceUID) || !dicomio.SafeUID(report.SOPInstanceUID) {
			return nil, fmt.Errorf("QIDO-RS: a report in study %s is listed without valid UIDs", studyUID)
		}
		reports = append(reports, report)
	}
	return reports, nil
}
