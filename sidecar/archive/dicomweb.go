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
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
)

// dicomwebArchive is an archive that Akin reaches by QIDO-RS, WADO-RS and STOW-RS.
type dicomwebArchive struct {
	*dicomweb.Client
	*queryLister
}

func newDICOMwebArchive(cfg *config.Archive) dicomwebArchive {
	client := &dicomweb.Client{URL: cfg.DICOMwebURL, HTTP: httpClient(&cfg.Credentials, cfg.TLS)}
	w := dicomwebArchive{Client: client}
	qido := &qidoSearch{client: client, ping: w.Ping}
	w.queryLister = &queryLister{find: qido.find, qido: qido}
	return w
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

func notFound(err error) bool { return dicomweb.HasStatus(err, http.StatusNotFound, http.StatusGone) }

// Holds implements [Archive] by QIDO-RS.
func (w dicomwebArchive) Holds(ctx context.Context, i event.Instance) (bool, error) {
	resource, _ := qidoResource(dimse.Image, uniqueKeys(i))
	matches, err := w.Search(ctx, resource, url.Values{dicomweb.Key(tag.SOPInstanceUID): {i.SOPInstanceUID}})
	if notFound(err) {
		// Either the study or the whole service is gone. A ping shows which.
		return false, w.Ping(ctx)
	}
	if err != nil || len(matches) == 0 {
		return false, err
	}
	isAskedFor := func(match dicomweb.Attributes) bool { return match.Text(tag.SOPInstanceUID) == i.SOPInstanceUID }
	if slices.ContainsFunc(matches, isAskedFor) {
		return true, nil
	}

	// The archive has ignored the UID, and may have cut its answer short. Only WADO-RS can tell then.
	_, err = w.Fetch(ctx, i)
	if errors.Is(err, ErrAbsent) {
		return false, nil
	}
	return err == nil, err
}

// Fetch implements [Archive] by WADO-RS.
func (w dicomwebArchive) Fetch(ctx context.Context, i event.Instance) ([]byte, error) {
	object, err := w.Retrieve(ctx, i.StudyInstanceUID, i.SeriesInstanceUID, i.SOPInstanceUID)
	if notFound(err) {
		return nil, ErrAbsent
	}
	return object, err
}

// stow sends an object by STOW-RS. Some servers refuse an object that they already hold, as after an answer that was
// lost. That is a success, but only if theirs is the same object. They give the same answer for another, so stow
// fetches theirs to compare the two.
func (w dicomwebArchive) stow(ctx context.Context, file []byte) error {
	refusal := w.Client.Store(ctx, file)
	// With these statuses a server lists an object as failed (PS3.18 10.5.3.1).
	if !dicomweb.HasStatus(refusal, http.StatusConflict, http.StatusAccepted, http.StatusOK) {
		return refusal
	}
	sent, err := dicomio.Parse(file)
	if err != nil {
		return refusal
	}
	heldFile, err := w.Fetch(ctx, intake.Name(sent.Dataset))
	if isTransient(err) {
		return fmt.Errorf("%s, and fetching the object to compare it failed: %w", refusal.Error(), err)
	}
	if err != nil {
		return explainRefusal(refusal)
	}

	defer intake.ReserveInflation(heldFile)()
	held, err := dicomio.Parse(heldFile)
	if err != nil {
		return explainRefusal(refusal)
	}
	if difference := intake.Difference(sent, held); difference != "" {
		const format = "%s: it holds an object with this UID and another %s"
		return unsendableError{fmt.Errorf(format, refusal.Error(), difference)}
	}
	return nil
}

// Store implements [Archive] by STOW-RS. If the answer neither names the instance nor refuses it, a query decides.
func (w dicomwebArchive) Store(ctx context.Context, object []byte) error {
	storeErr := w.stow(ctx, object)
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
