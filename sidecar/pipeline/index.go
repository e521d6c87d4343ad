package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/sr/graphic"
	"example.com/akin/plugin/orthanc"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/metrics"
	"example.com/akin/sidecar/store"
)

// index brings the catalogue in line with what the archive holds of an instance now.
func (l *Lane) index(ctx context.Context, work store.Work) error {
	if own, err := l.catalogue.Store.IsReport(ctx, work.SOPInstanceUID); own || err != nil {
		return err
	}
	if err := l.routing().Screen(work.SOPClassUID); err != nil {
		return badObject{err}
	}
	var data []byte
	err := l.ask(ctx, func() (err error) {
		defer metrics.Fetch.Time()()
		data, err = l.fetch(ctx, work.Instance)
		return err
	})
	if errors.Is(err, archive.ErrAbsent) {
		return cmp.Or(l.removeIfGone(ctx, work.SOPInstanceUID), err)
	}
	if err != nil {
		return err
	}

	if work.Live {
		l.live.Add(1)
		defer l.live.Add(-1)
	}
	defer l.catalogue.Precedence.Yield()()
	found, err := l.decode(ctx, data, work.SOPInstanceUID)
	if barred := l.checkBars(ctx, work, found.patient); barred != nil {
		if _, sure := errors.AsType[catalogue.Barred](barred); sure { // it may have been given to a forgotten patient
			return cmp.Or(l.drop(ctx, work.SOPInstanceUID), barred)
		}
		return barred
	}
	if _, skipped := errors.AsType[intake.Skip](err); skipped { // it may have replaced something that was for Akin
		return cmp.Or(l.drop(ctx, work.SOPInstanceUID), error(badObject{err}))
	}
	if err != nil {
		return badObject{err}
	}
	origin := catalogue.Origin{Archive: l.cfg.Name, ArchiveID: work.ArchiveID, Live: work.Live}
	switch img := found.image; {
	case img != nil:
		// Orthanc's plugin tells of a deletion by this ID alone, however Akin heard of the image.
		origin.LikelyID = orthanc.InstanceID(img.PatientID, img.StudyInstanceUID, img.SeriesInstanceUID, img.SOPInstanceUID)
		_, _, err = l.clinic().Add(ctx, img, origin)
		return err
	case found.drawings != nil:
		return l.clinic().Draw(ctx, found.drawings, origin)
	}
	return l.reject(ctx, work, found.rejected)
}

// content is what an object has for Akin: an image, what it marks on images, or the instances that it rejects.
type content struct {
	patient  string
	image    *intake.Image
	drawings []*intake.Drawing
	rejected rejection
}

// decode turns even a fault in a decoder into an error, so that one object cannot stop the queue for good.
func (l *Lane) decode(ctx context.Context, data []byte, uid string) (found content, err error) {
	l.decoding <- struct{}{}
	defer metrics.Decode.Time()()
	defer func() {
		<-l.decoding
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in Akin's decoder: %v", fault)
		}
	}()
	object, err := dicomio.Parse(data)
	if err != nil {
		return found, err
	}
	name := intake.Name(object.Dataset)
	if name.SOPInstanceUID != uid {
		return found, errors.New("the archive answered with an object that has another SOP Instance UID")
	}
	switch found.patient = catalogue.PatientOf(l.catalogue.Config, l.cfg.Name, object.Dataset); {
	case name.SOPClassUID == intake.KeyObjectSelection:
		found.rejected = readRejection(object.Dataset)
	case graphic.Reads(name.SOPClassUID):
		found.drawings, err = l.clinic().Drawings(ctx, l.cfg.Name, object)
	default:
		found.image, err = l.routing().FromObject(object)
	}
	return found, err
}
