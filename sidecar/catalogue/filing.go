package catalogue

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/akin/dicomio"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
)

// Placement tells what was unusual about the filing of an imported image.
type Placement struct {
	// IsCopy tells that the same picture has been imported from another file, for another patient or visit.
	IsCopy bool
	// KeptApart names a finding in which the picture differs from its visit, or is "". The picture then has its patient
	// and its date, but is an examination of its own, so that neither value is lost.
	KeptApart string
}

// File gives an image that is being imported its patient, study and date, and calls add to add it.
// What the filing leaves empty stays as an earlier import gave it. People's work on the picture goes with it.
func (c *Catalogue) File(
	ctx context.Context, img *record.Image, fileName string, filing record.Filing, add func(context.Context) error,
) (placement Placement, err error) {
	// Two files with the same pixels must not both take the one record for theirs.
	ctx, unlock, err := c.locks.Lock(ctx, "import of "+img.SOPInstanceUID)
	if err != nil {
		return placement, err
	}
	defer unlock()

	stored, err := c.ImportedRecordsOf(ctx, img)
	if err != nil {
		return placement, err
	}
	if err := checkKeepsWork(stored, img); err != nil {
		return placement, err
	}
	var previous *record.Instance
	if img.IsPlainPicture {
		previous = recordForFile(stored, fileName, filing)
	} else if len(stored) > 0 && isSameCase(stored[0], img) {
		previous = stored[0]
	}
	switch {
	case previous != nil:
		filing = filing.Over(previous.Filing)
		renameAsCopy(img, previous.SOPInstanceUID)
	case img.IsPlainPicture && len(stored) > 0:
		placement.IsCopy = true
		filedAs := c.db.KeyedHash(fmt.Sprint(filing, record.SourceKey(fileName)))
		renameAsCopy(img, dicomio.DerivedUID("copy of a picture", img.SOPInstanceUID, filedAs))
	}

	ownStudy := img.StudyInstanceUID
	c.applyFiling(img, filing)
	if previous == nil || !c.isRefiled(previous, img) {
		return placement, add(ctx)
	}

	// One picture moves at a time, so that each sees the findings that the others have brought to its visit.
	ctx, unlockRefiling, err := c.locks.Lock(ctx, "refiling")
	if err != nil {
		return placement, err
	}
	defer unlockRefiling()
	placement.KeptApart, err = c.bringFindingsAlong(ctx, previous, img, ownStudy)
	if err != nil {
		return placement, err
	}
	return placement, add(ctx)
}

// ImportedRecordsOf returns the records that earlier imports have made of a decoded file. That is the one with its UID,
// and for a plain picture also its copies.
func (c *Catalogue) ImportedRecordsOf(ctx context.Context, img *record.Image) ([]*record.Instance, error) {
	var stored []*record.Instance
	withUID, err := findImage(ctx, c.db.Queries, config.Imported, img.SOPInstanceUID)
	if err != nil {
		return nil, err
	}
	if withUID != nil {
		stored = append(stored, withUID)
	}
	if !img.IsPlainPicture {
		return stored, nil
	}
	samePixels, err := c.db.EveryInstanceOfPicture(ctx, config.Imported, img.PixelDigest())
	for _, i := range samePixels {
		isCopy := i.SeriesInstanceUID == seriesOfCopy(i.SOPInstanceUID)
		if isCopy {
			stored = append(stored, i)
		}
	}
	return stored, err
}

// RecognisePatient gives a plain picture the patient under whom it has been imported, if any, so that a search with the
// file leaves that patient out as one with a DICOM file does.
func (c *Catalogue) RecognisePatient(ctx context.Context, img *record.Image) error {
	if !img.IsPlainPicture {
		return nil
	}
	stored, err := findImage(ctx, c.db.Queries, config.Imported, img.SOPInstanceUID)
	if stored != nil {
		img.Patient = stored.Patient
	}
	return err
}

// CheckFiling returns a [record.Conflict] if a file's own header names another patient than the filing.
func CheckFiling(img *record.Image, filing record.Filing) error {
	if img.Patient.ID != "" && filing.PatientID != "" && img.Patient.ID != filing.PatientID {
		return record.Conflict("the file's header has another patient ID; give the header's, or none")
	}
	return nil
}

// checkKeepsWork returns a [record.Conflict] if a file would hide or displace people's work on a stored cervigram.
func checkKeepsWork(stored []*record.Instance, img *record.Image) error {
	sizeInFile := img.Orientation.Inverse().Size(img.Size())
	for _, i := range stored {
		if i.Kind != record.Cervigram || i.LastWork == 0 {
			continue
		}
		// A pale photograph passes for a radiograph, unless the person who imports it says what it is.
		if img.Kind != i.Kind {
			const format = "the file reads as a %s, but is imported already as the cervigram %s, and people have " +
				"worked on it; import it as a cervigram"
			return record.Conflict(fmt.Sprintf(format, img.Kind, i.SOPInstanceUID))
		}
		// An exported working copy has the same picture at another size. Markings are in the pixels of one size.
		if img.IsPlainPicture && i.Orientation.Inverse().Size(i.Size()) != sizeInFile {
			const format = "the same picture is imported already at %d×%d, as %s, and people have worked on it"
			return record.Conflict(fmt.Sprintf(format, i.Columns, i.Rows, i.SOPInstanceUID))
		}
	}
	return nil
}

// isSameCase tells whether a DICOM object has the study or the picture of the record that has its UID.
// The UID alone proves nothing, since anonymised files of different patients often share one.
func isSameCase(stored *record.Instance, img *record.Image) bool {
	return stored.StudyInstanceUID == img.StudyInstanceUID || stored.PixelsOfFirstFrame() == img.PixelDigest()
}

// recordForFile returns the one among a picture's records that a file stands for, or nil if it needs one of its own.
// A filing that contradicts a record corrects it only if the record was made from that file.
func recordForFile(stored []*record.Instance, fileName string, filing record.Filing) *record.Instance {
	agrees := func(i *record.Instance) bool { return !filing.Contradicts(i.Filing) }
	isFromFile := func(i *record.Instance) bool { return i.MayBeFrom(fileName) || (i.Source == "" && fileName == "") }
	both := func(i *record.Instance) bool { return agrees(i) && isFromFile(i) }
	for _, fits := range []func(*record.Instance) bool{both, agrees, isFromFile} {
		if n := slices.IndexFunc(stored, fits); n >= 0 {
			return stored[n]
		}
	}
	return nil
}

// renameAsCopy gives an image the UID of a copy, with a series and a study of its own. It leaves the image as it is if
// that is its UID already.
func renameAsCopy(img *record.Image, uid string) {
	if uid == img.SOPInstanceUID {
		return
	}
	img.SOPInstanceUID = uid
	img.SeriesInstanceUID = seriesOfCopy(uid)
	img.StudyInstanceUID = dicomio.DerivedUID("study of a copy", uid)
}

func seriesOfCopy(uid string) string { return dicomio.DerivedUID("series of a copy", uid) }

// applyFiling fills in what an image's file does not say itself. A DICOM object keeps its study.
func (c *Catalogue) applyFiling(img *record.Image, filing record.Filing) {
	if img.Patient.ID != "" {
		filing = record.Filing{Date: filing.Date}
	}
	if img.StudyDate != "" {
		filing.Date = ""
	}
	img.Filing = filing
	img.Patient.ID = cmp.Or(img.Patient.ID, filing.PatientID)
	img.StudyDate = cmp.Or(img.StudyDate, filing.Date)
	if img.IsPlainPicture && filing.VisitKey() != "" {
		// The hash is keyed, so that nobody can work the patient's ID out from the UID.
		img.StudyInstanceUID = dicomio.DerivedUID("visit", c.db.KeyedHash("visit "+filing.VisitKey()))
	}
}

// isRefiled tells that a filing takes a stored image to another examination.
func (c *Catalogue) isRefiled(previous *record.Instance, img *record.Image) bool {
	wasFiled := img.Filing != record.Filing{}
	return wasFiled && previous.Kind == img.Kind && examinationOf(c.refiled(previous, img)) != examinationOf(previous)
}

// refiled returns a stored record with the patient, the study and the date of the image that will replace it.
func (c *Catalogue) refiled(previous *record.Instance, img *record.Image) *record.Instance {
	moved := *previous
	moved.Patient = c.cfg.PatientIn(previous.Archive, img.Patient)
	moved.StudyInstanceUID = img.StudyInstanceUID
	moved.StudyDate = img.StudyDate
	return &moved
}
