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

// web is an archive behind DICOMweb.
type web struct {
	dicomweb.Client
	*census
}

func newWeb(cfg *config.Archive) web {
	w := web{Client: dicomweb.Client{URL: cfg.DICOMwebURL, HTTP: httpClient(cfg)}}
	w.census = &census{find: w.find}
	return w
}

// find follows offsets for as long as they bring more. That gets past the cap of some archives, but not of all.
func (w web) find(ctx context.Context, level dimse.Level, keys match) (found []match, capped bool, err error) {
	resource, uid := "/studies", tag.StudyInstanceUID
	if level != dimse.Study {
		resource, uid = resource+"/"+keys[uid]+"/series", tag.SeriesInstanceUID
	}
	if level == dimse.Image {
		resource, uid = resource+"/"+keys[uid]+"/instances", tag.SOPInstanceUID
	}
	query := url.Values{"limit": {strconv.Itoa(mostMatches)}}
	var returned []string
	for t, value := range keys {
		if value == "" {
			returned = append(returned, dicomweb.Key(t))
		} else if level == dimse.Study || (t != tag.StudyInstanceUID && t != tag.SeriesInstanceUID) { // those are in the path
			query.Set(dicomweb.Key(t), value)
		}
	}
	query.Set("includefield", strings.Join(returned, ","))
	for seen := map[string]bool{}; len(found) < mostMatches; query.Set("offset", strconv.Itoa(len(found))) {
		page, err := w.Search(ctx, resource, query)
		if notFound(err) && level != dimse.Study { // deleted since it was listed
			return found, false, w.Ping(ctx)
		}
		before := len(found)
		for _, attributes := range page {
			if m := keys.answered(attributes.Texts); !seen[m[uid]] {
				found, seen[m[uid]] = append(found, m), true
			}
		}
		if err != nil || len(found) == before || len(found) == 1 {
			return found, false, err
		}
	}
	return found, true, nil
}

func (w web) Ping(ctx context.Context) error {
	_, err := w.Search(ctx, "/studies", url.Values{dicomweb.Key(tag.StudyInstanceUID): {dicomio.ImplementationClassUID}})
	if notFound(err) {
		return fmt.Errorf("%w: %s is not the root of a DICOMweb service", err, w.URL)
	}
	return err
}

func notFound(err error) bool {
	status, ok := errors.AsType[*dicomweb.StatusError](err)
	return ok && (status.Code == http.StatusNotFound || status.Code == http.StatusGone)
}

func (w web) Holds(ctx context.Context, i event.Instance) (bool, error) {
	matches, err := w.Search(ctx, "/studies/"+i.StudyInstanceUID+"/series/"+i.SeriesInstanceUID+"/instances",
		url.Values{dicomweb.Key(tag.SOPInstanceUID): {i.SOPInstanceUID}})
	if notFound(err) { // the study is gone, or else the service is
		return false, w.Ping(ctx)
	}
	return slices.ContainsFunc(matches, func(m dicomweb.Attributes) bool { return m.Text(tag.SOPInstanceUID) == i.SOPInstanceUID }), err
}

func (w web) Fetch(ctx context.Context, i event.Instance) ([]byte, error) {
	object, err := w.Retrieve(ctx, i.StudyInstanceUID, i.SeriesInstanceUID, i.SOPInstanceUID)
	if notFound(err) {
		return nil, ErrAbsent
	}
	return object, err
}
