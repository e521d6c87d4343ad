package routing

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/outbox"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

const (
	// attemptTimeout bounds the fetching and the sending of one image.
	attemptTimeout = 15 * time.Minute
	// longestArchivePause is the most time between two attempts to fetch an image from an archive that is down.
	longestArchivePause = time.Minute
	// modelPause is how long an image waits for a model that may be trusted.
	modelPause = 10 * time.Second
)

// Send implements [outbox.Destination].
func (r *Route) Send(ctx context.Context, d *record.Delivery) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	var o order
	if err := json.Unmarshal(d.Payload, &o); err != nil {
		return outbox.Refused{Cause: err, Attempts: 1}
	}

	i, err := r.stillWanted(ctx, d, o)
	if err != nil {
		return err
	}
	file, fetchErr := r.parts.Ingest.Lane(i.Archive).Original(ctx, i)
	// A fetch takes time, and may itself show that the image has gone or changed.
	present, err := r.stillWanted(ctx, d, o)
	switch {
	case err != nil:
		return err
	case present.Digest != i.Digest:
		// The next attempt, which comes at once, starts from the present record.
		return outbox.Postponed{}
	case fetchErr != nil:
		return fetchFailure(d, fetchErr)
	}

	if err := r.queuePrior(ctx, present, o); err != nil {
		return err
	}
	return r.store(ctx, present, o, file)
}

// stillWanted returns the present record of a delivery's image, if that is to be sent now.
// Otherwise it returns the error with which the attempt must end.
func (r *Route) stillWanted(ctx context.Context, d *record.Delivery, o order) (*record.Instance, error) {
	i, err := r.find(ctx, imageName{Archive: d.Archive, UID: d.ImageUID})
	if err != nil {
		return nil, err
	}
	switch o.Cause {
	case asPrior:
		return i, r.checkPrior(ctx, i, o)
	case requested:
		// The administrator chose this picture of this patient, and no other that may have taken its UID.
		if keyIn(d).pixels != i.Pixels || d.Patient != i.PatientKey() {
			return nil, outbox.ErrObsolete
		}
		return i, nil
	}

	if err := r.checkRule(ctx, i); err != nil {
		return nil, err
	}
	k := keyIn(d)
	if k.pixels != i.Pixels || k.study != i.StudyInstanceUID {
		// The key must name what is sent, so a new delivery takes the place of this one.
		if _, err := r.queue(ctx, newDelivery(i, keyOf(i), o)); err != nil {
			return nil, err
		}
		return nil, outbox.ErrObsolete
	}
	return i, r.checkNoCopy(ctx, i, o)
}

// find returns the record of an image, or [outbox.ErrObsolete] if the route may no longer send it.
func (r *Route) find(ctx context.Context, name imageName) (*record.Instance, error) {
	i, err := r.parts.Catalogue.Get(ctx, name.Archive, name.UID)
	if err == nil {
		// A patient is on the blocklist before their records are removed.
		err = r.parts.Catalogue.CheckBlocklist(ctx, i.Archive, i.SOPInstanceUID, i.PatientKey())
	}
	_, blocked := errors.AsType[record.Blocked](err)
	if blocked || errors.Is(err, record.ErrNotFound) || !r.takesFrom(name.Archive) {
		return nil, outbox.ErrObsolete
	}
	return i, err
}

// checkRule returns nil if an image matches the rule, or goes along with one of its study that does.
func (r *Route) checkRule(ctx context.Context, i *record.Instance) error {
	if i.Kind != record.Radiograph {
		return outbox.ErrObsolete
	}
	images := []*record.Instance{i}
	if r.Config.WholeStudy {
		others, err := restOfStudy(ctx, r.parts.Store.Queries, i)
		if err != nil {
			return err
		}
		images = append(images, others...)
	}
	return r.checkAnyMatches(ctx, images...)
}

// checkAnyMatches returns nil if one of some images matches the rule by a tag that may be trusted.
// The tag of a tainted model may not. That model's successor will tag the image again, so the image waits for it.
func (r *Route) checkAnyMatches(ctx context.Context, images ...*record.Instance) error {
	tainted, err := taintedModels(ctx, r.parts.Store)
	if err != nil {
		return err
	}
	verdict := outbox.ErrObsolete
	for _, i := range images {
		if !r.Rule.Matches(i) {
			continue
		}
		if r.Rule.trusts(i, tainted) {
			return nil
		}
		verdict = outbox.Postponed{For: modelPause}
	}
	return verdict
}

// taintedModels returns the names of the models that learnt from a patient who has been forgotten.
func taintedModels(ctx context.Context, db *store.Store) ([]string, error) {
	models, err := db.Models(ctx)
	var names []string
	for _, model := range models {
		if model.Tainted {
			names = append(names, model.Name())
		}
	}
	return names, err
}

// queuePrior queues the latest like prior of an image that matches, if the route asks for that.
// A prior is sent for each study that it is the prior of, since the destination may not have kept it.
func (r *Route) queuePrior(ctx context.Context, i *record.Instance, o order) error {
	followsRule := o.Cause != asPrior && o.Cause != requested
	if !r.Config.Prior || !followsRule || !r.Rule.Matches(i) {
		return nil
	}
	prior, err := r.latestLikePrior(ctx, i)
	if prior == nil {
		return err
	}
	k := key{pixels: prior.Pixels, study: i.StudyInstanceUID}
	later := imageName{Archive: i.Archive, UID: i.SOPInstanceUID}
	_, err = r.queue(ctx, newDelivery(prior, k, order{Cause: asPrior, PriorOf: later}))
	return err
}

func (r *Route) latestLikePrior(ctx context.Context, i *record.Instance) (*record.Instance, error) {
	return r.parts.Radiographs.LatestLikePrior(ctx, i, r.Narrow(record.Filter{}))
}

// checkPrior returns nil if an image is still the prior of one that matches. If another has become that, it queues it.
func (r *Route) checkPrior(ctx context.Context, prior *record.Instance, o order) error {
	later, err := r.find(ctx, o.PriorOf)
	if err != nil {
		return err
	}
	if err := r.checkAnyMatches(ctx, later); err != nil {
		return err
	}
	latest, err := r.latestLikePrior(ctx, later)
	switch {
	case err != nil:
		return err
	case latest != nil && latest.ID == prior.ID && r.Config.Prior:
		return nil
	}
	if err := r.queuePrior(ctx, later, order{Cause: arrived}); err != nil {
		return err
	}
	return outbox.ErrObsolete
}

// queue adds deliveries to the route's queue, and returns how many of them are new.
func (r *Route) queue(ctx context.Context, deliveries ...*record.Delivery) (queued int, err error) {
	err = r.parts.Store.Update(ctx, func(tx *store.Tx) error {
		queued, err = r.parts.Outbox.Queue(ctx, tx, r.Name(), deliveries)
		return err
	})
	return queued, err
}

// fetchFailure returns how an attempt ends whose original could not be had. That is never an outage of the
// destination, so the images of other archives go on.
func fetchFailure(d *record.Delivery, err error) error {
	cause := fmt.Errorf("fetching the original: %w", err)
	if _, down := errors.AsType[archive.UnreachableError](err); down {
		// The longer an image has waited, the less often its archive is asked.
		byAge := time.Since(d.Created) / 10
		return outbox.Postponed{For: min(max(byAge, time.Second), longestArchivePause), Cause: cause}
	}
	return outbox.Refused{Cause: cause, Attempts: archive.RetryLimit(err)}
}

// store sends an image's original, and enters the destination's answer in the audit log.
func (r *Route) store(ctx context.Context, i *record.Instance, o order, file []byte) error {
	if err := r.parts.Audit.Check(); err != nil {
		return fmt.Errorf("the audit log cannot be written: %w", err)
	}
	err := r.receiver.Store(ctx, file)
	if err == nil {
		r.audit(i, o, http.StatusOK)
		return nil
	}
	attempts := archive.RetryLimit(err)
	if attempts == archive.Forever {
		return err
	}
	r.audit(i, o, http.StatusBadGateway)
	return outbox.Refused{Cause: err, Attempts: attempts}
}

// audit writes the entry of one send. It is on disk before the delivery counts as sent, unless the database refuses it.
func (r *Route) audit(i *record.Instance, o order, status int) {
	entry := &record.AuditEntry{
		At:        time.Now(),
		Caller:    cmp.Or(o.By, r.Name()),
		Via:       "route",
		Operation: "route-send",
		Target:    r.Config.Name + ": " + string(o.Cause),
		Status:    status,
		Images:    []record.AuditImage{i.AuditImage()},
	}
	if destination, err := url.Parse(r.Config.URL); err == nil {
		entry.Address = destination.Host
	}
	if r.parts.Audit.Write(entry) != nil {
		r.parts.Audit.Add(entry)
	}
}
