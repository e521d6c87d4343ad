package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/radiographs/labels"
	"example.com/akin/sidecar/service"
)

const (
	// These say how many synthetic radiographs of each kind Akin learns from, and how many it then tags.
	trainingPerKind = 16
	unseenPerKind   = 2
	// unseenEvery keeps one in so many of a user's images out of training, to be tagged.
	unseenEvery = 5

	syntheticPatientName = "Synthetic^Phantom"
	dicomDateLayout      = "20060102"
)

// These name the kinds of phantom that have a part in the tour.
const (
	// untaughtKind has headers that say nothing, so Akin must be taught what it is.
	untaughtKind = "knee"
	// misfiledKind has one image whose header calls it a chest.
	misfiledKind = "hand"
)

// prepareSyntheticImages makes the demo's radiographs, one of each kind for each day up to today.
// The headers of the unseen ones give no body part and no view, except for the one that is wrong.
func (d *demo) prepareSyntheticImages() {
	const perKind = trainingPerKind + unseenPerKind
	d.say("Drawing %d synthetic radiographs. They show no person, and say nothing of accuracy on real images.",
		perKind*len(phantom.Kinds))
	for n := range perKind {
		daysAgo := perKind - 1 - n
		isUnseen := n >= trainingPerKind
		for _, kind := range phantom.Kinds {
			options := kind.Options()
			options.PatientID = fmt.Sprintf("synthetic-%s-%d", kind.Name, n+1)
			options.PatientName = syntheticPatientName
			options.InstanceUID = dicomio.NewUID()
			options.StudyDate = time.Now().AddDate(0, 0, -daysAgo).Format(dicomDateLayout)
			options.BitsStored = 12
			options.Monochrome1 = n%2 == 1
			if isUnseen || kind.Name == untaughtKind {
				options.BodyPart = ""
				options.ViewPosition = ""
				options.SeriesDescription = ""
			}
			isMisfiled := kind.Name == misfiledKind && daysAgo == 0
			if isMisfiled {
				options.BodyPart = "CHEST"
			}

			img := syntheticRadiograph(kind, n, options)
			if isUnseen {
				d.unseen = append(d.unseen, img)
			} else {
				d.training = append(d.training, img)
			}
			if isMisfiled {
				d.misfiled = img
			}
			if kind.Name == untaughtKind {
				d.boxed = img
			}
		}
	}
}

// syntheticRadiograph returns the nth drawing of a kind, with the header that the options give.
func syntheticRadiograph(kind phantom.Kind, n int, options phantom.Options) demoImage {
	return demoImage{
		name:  options.PatientID,
		uid:   options.InstanceUID,
		shows: kind.Code,
		encode: func() ([]byte, error) {
			picture := phantom.Draw(kind, uint64(n))
			return dicomio.Encode(phantom.Wrap(picture, options))
		},
	}
}

// prepareUserImages takes the demo's images from the user's folder, and trains on its labels.csv if it has one.
func (d *demo) prepareUserImages() error {
	files, err := listFiles([]string{d.userFolder})
	if err != nil {
		return err
	}
	// The demo goes on as long as any file can be read.
	images, err := processFiles(d.cmd, "reading", files, userImage)
	if len(images) == 0 {
		return err
	}
	images = withoutRepeatedUIDs(images)
	for n, img := range images {
		if n%unseenEvery == 0 {
			d.unseen = append(d.unseen, img)
		} else {
			d.training = append(d.training, img)
		}
	}
	d.say("Found %d images. Akin works on copies, and leaves %s as it is.", len(images), d.userFolder)

	labelsPath := filepath.Join(d.userFolder, "labels.csv")
	_, err = os.Stat(labelsPath)
	hasLabels := err == nil
	if hasLabels && d.cfg.Model == "" {
		return d.trainOnLabels(labelsPath)
	}
	return nil
}

// userImage passes a DICOM radiograph on as it is, and wraps any other picture as one. Its name is its path.
func userImage(path string) (demoImage, error) {
	img, err := loadRadiograph(path)
	if err != nil {
		return demoImage{}, err
	}
	uid := img.SOPInstanceUID
	encode := func() ([]byte, error) { return intake.ReadFile(path) }
	if img.Subject == nil {
		// The file gives no patient and study that a report could name.
		encode = func() ([]byte, error) { return wrapAsDICOM(path, uid) }
	}
	return demoImage{name: path, uid: uid, encode: encode}, nil
}

func wrapAsDICOM(path, uid string) ([]byte, error) {
	img, err := intake.Load(path)
	if err != nil {
		return nil, err
	}
	return dicomio.Encode(phantom.Wrap(img.Grey, phantom.Options{InstanceUID: uid}))
}

// withoutRepeatedUIDs keeps the first image with each UID.
func withoutRepeatedUIDs(images []demoImage) []demoImage {
	var distinct []demoImage
	seen := map[string]bool{}
	for _, img := range images {
		if !seen[img.uid] {
			seen[img.uid] = true
			distinct = append(distinct, img)
		}
	}
	return distinct
}

// trainOnLabels trains a model on the labelled images other than the unseen ones, and has the server tag with it.
// If the labels cannot be read, the demo goes on, and learns from the headers instead.
func (d *demo) trainOnLabels(labelsPath string) error {
	rows, err := labels.Read(labelsPath)
	if err != nil {
		notef(d.cmd, "The labels are not used: %v", err)
		return nil
	}
	isUnseen := map[string]bool{}
	for _, img := range d.unseen {
		isUnseen[filepath.Clean(img.name)] = true
	}
	rows = slices.DeleteFunc(rows, func(row labels.Row) bool { return isUnseen[filepath.Clean(row.Path)] })

	var options tagger.Options
	options.Encoder, err = service.OpenEncoder(d.cfg.Encoder)
	if err != nil {
		return err
	}
	d.say("Training a model on %d of them, from %s.", len(rows), labelsPath)
	d.cfg.Model = filepath.Join(d.scratch, "demo.akin")
	_, err = trainToFile(d.cmd, rows, options, d.cfg.Model)
	return err
}
