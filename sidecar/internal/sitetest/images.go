package sitetest

import (
	"cmp"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
)

// Image describes a synthetic image. Its patient is "P" and its study "1.1", unless they are given.
type Image struct {
	UID, Patient, Study, Date string
	// Seed decides the pixels.
	Seed uint64
	// Anatomy is a radiograph's place in [phantom.Kinds].
	Anatomy int
}

func (img Image) header(options phantom.Options) phantom.Options {
	options.InstanceUID = img.UID
	options.PatientID = cmp.Or(img.Patient, "P")
	options.StudyUID = cmp.Or(img.Study, "1.1")
	options.SeriesUID = options.StudyUID + ".1"
	options.StudyDate = img.Date
	return options
}

// Radiograph returns the image as a radiograph, with a header that is true.
func (img Image) Radiograph() dicomio.Dataset {
	anatomy := phantom.Kinds[img.Anatomy]
	return phantom.Wrap(phantom.Draw(anatomy, img.Seed), img.header(anatomy.Options()))
}

// Cervigram returns the image as a photograph of a cervix.
func (img Image) Cervigram() dicomio.Dataset {
	photograph, _ := cervix.New(img.Seed)
	return phantom.WrapPhotograph(photograph, img.header(phantom.Options{StudyDescription: "Colposcopy"}))
}

// Marking returns the true marking of [Image.Cervigram].
func (img Image) Marking() cervigram.Marking { return cervix.Marking(img.Seed) }

// Encode returns an object as a file.
func (s *Site) Encode(object dicomio.Dataset) []byte {
	s.Helper()
	file, err := dicomio.Encode(object)
	s.Must(err)
	return file
}

// Archived stores an object in the archive without telling Akin, and returns its file.
func (s *Site) Archived(object dicomio.Dataset) []byte {
	s.Helper()
	file := s.Encode(object)
	s.Must(s.Archive.Store(s.Context(), file))
	return file
}

// Add stores an image in the archive, and adds it to the catalogue as its event would.
func (s *Site) Add(object dicomio.Dataset) *record.Instance {
	s.Helper()
	i, _ := s.AddFrom(object, catalogue.Origin{Archive: ArchiveName, Live: true})
	return i
}

// AddFrom is [Site.Add] with any origin.
func (s *Site) AddFrom(object dicomio.Dataset, origin catalogue.Origin) (*record.Instance, catalogue.Effect) {
	s.Helper()
	img, err := s.Config.Intake.FromArchive(s.Archived(object))
	s.Must(err)
	i, effect, err := s.Catalogue.Add(s.Context(), img, origin)
	s.Must(err)
	return i, effect
}

// Remove deletes an image in the archive, and removes it from the catalogue as its event would.
func (s *Site) Remove(uid string) {
	s.Helper()
	s.Archive.Delete(uid)
	s.Must(s.Catalogue.Remove(s.Context(), ArchiveName, uid))
}
