package archive

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
)

// web is an archive behind DICOMweb.
type web struct{ dicomweb.Client }

func newWeb(cfg *config.Archive) web {
	return web{dicomweb.Client{URL: cfg.DICOMwebURL, HTTP: httpClient(cfg)}}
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
