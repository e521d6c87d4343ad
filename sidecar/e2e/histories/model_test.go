package histories

import (
	"fmt"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
)

// model is what the archive holds, and what people have told Akin.
type model struct {
	patients     []*patient
	examinations []*examination
	pictures     []*picture
	// objects has every image that the archive has ever held.
	objects []*object
	// clashes has the objects that were pushed to Akin, and never reached the archive.
	clashes []*object

	// moves lists the moves between examinations. Akin is sure to have seen the first seenMoves of them.
	moves     []move
	seenMoves int

	backup *backup
	// serial makes UIDs and values that no other in the history has.
	serial int
}

type patient struct {
	// id and surname are long enough not to occur in a file by chance.
	id, surname string
	// deleted tells that the patient was deleted from the archive, and that no image has been stored for them since.
	deleted   bool
	forgotten bool
}

// examination is a study of one patient. Findings belong to it.
type examination struct {
	patient  *patient
	studyUID string
	// accession is the number of its order, which it keeps when it is given to another patient as a whole.
	accession string
	// ofCervix tells which kind of picture is added to it.
	ofCervix bool
	findings work
	// movedTo is where the whole examination has gone, if it has.
	movedTo *examination
}

// picture is one exposure. Corrections and markings belong to it, whatever its UID.
type picture struct {
	// name is also the ProtocolName of its objects, so a record tells which picture Akin has under a UID.
	name         string
	isPhotograph bool
	// index is its place in the gallery.
	index int
	// work has the correction and each author's marking, by topic.
	work map[string]*work
	// owners are the patients to whom Akin may believe that the picture belongs.
	owners []*patient
	// findingsGiven has the values of the findings that were given while Akin showed this picture.
	findingsGiven []string
}

// object is a picture under a UID in an examination.
type object struct {
	uid, seriesUID string
	examination    *examination
	picture        *picture
	// orthancID is "" while the archive does not hold the object.
	orthancID string
	// moved tells that the picture has gone on to another examination, so this object never returns.
	moved bool
}

func (o *object) present() bool { return o.orthancID != "" }

func (o *object) forgotten() bool { return o.examination.patient.forgotten }

// visible tells whether Akin should show the object.
func (o *object) visible() bool { return o.present() && !o.forgotten() }

func (o *object) String() string {
	return fmt.Sprintf("%s (%s, %v)", o.uid, o.picture.name, o.examination)
}

func (e *examination) String() string { return e.patient.id + ", study " + e.studyUID }

func (m *model) next() int {
	m.serial++
	return m.serial
}

// newUID returns a UID that is short enough to read. No two histories meet, so it need not be unique beyond its own.
func (m *model) newUID() string { return fmt.Sprint("2.25.", m.next()) }

func (m *model) newPatient() *patient {
	letter := 'A' + len(m.patients)
	p := &patient{id: fmt.Sprintf("PATIENT-%c-ID", letter), surname: fmt.Sprintf("Surname-%c-of", letter)}
	m.patients = append(m.patients, p)
	return p
}

func (p *patient) name() string { return p.surname + "^Phantom" }

// examinationOf returns the examination of a patient that has a study UID, and makes it if there is none.
func (m *model) examinationOf(p *patient, studyUID string, ofCervix bool) *examination {
	for _, e := range m.examinations {
		if e.patient == p && e.studyUID == studyUID {
			return e
		}
	}
	e := &examination{patient: p, studyUID: studyUID, ofCervix: ofCervix, findings: noWork()}
	e.accession = fmt.Sprint("ORDER-", len(m.examinations))
	m.examinations = append(m.examinations, e)
	return e
}

// holder returns the object that the archive holds under a UID, or nil.
func (m *model) holder(uid string) *object {
	for _, o := range m.objects {
		if o.present() && o.uid == uid {
			return o
		}
	}
	return nil
}

func (m *model) isForgotten(patientID string) bool {
	return slices.ContainsFunc(m.patients, func(p *patient) bool { return p.id == patientID && p.forgotten })
}

// newPicture returns a picture that the history has not used.
func (h *history) newPicture(isPhotograph bool) *picture {
	p := &picture{name: fmt.Sprint("radiograph ", h.next()), isPhotograph: isPhotograph, work: map[string]*work{}}
	if isPhotograph {
		p.name = fmt.Sprint("photograph ", h.serial)
	}
	for _, topic := range topics {
		p.work[topic] = new(noWork())
	}
	isTaken := func(other *picture) bool { return other.isPhotograph == isPhotograph && other.index == p.index }
	p.index = h.random.IntN(picturesOfEachKind)
	for slices.ContainsFunc(h.pictures, isTaken) {
		p.index = h.random.IntN(picturesOfEachKind)
	}
	h.pictures = append(h.pictures, p)
	return p
}

// dataset returns an object as DICOM.
func (h *history) dataset(o *object) (ds dicomio.Dataset) {
	options := phantom.Options{
		PatientID:   o.examination.patient.id,
		PatientName: o.examination.patient.name(),
		StudyUID:    o.examination.studyUID,
		SeriesUID:   o.seriesUID,
		InstanceUID: o.uid,
		StudyDate:   "20240131",
	}
	if o.picture.isPhotograph {
		options.StudyDescription = "Synthetic colposcopy"
		ds = phantom.WrapPhotograph(h.gallery.photographs[o.picture.index], options)
	} else {
		ds = phantom.Wrap(h.gallery.radiographs[o.picture.index], options)
	}
	ds.Set(tag.AccessionNumber, o.examination.accession)
	ds.Set(tag.ProtocolName, o.picture.name)
	return ds
}
