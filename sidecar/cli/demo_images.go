package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/labels"
	"example.com/akin/sidecar/phantom"
	"example.com/akin/sidecar/service"
)

// drawPhantoms makes the demo's images. The fresh ones lack a body part and a view in their headers.
func (d *demo) drawPhantoms() {
	const past, fresh = 16, 2
	d.say("Drawing %d synthetic radiographs. They show no person, and say nothing of accuracy on real images.", (past+fresh)*len(phantom.Kinds))
	for n := range past + fresh {
		for _, kind := range phantom.Kinds {
			options := kind.Options()
			options.PatientID, options.PatientName = fmt.Sprintf("synthetic-%s-%d", kind.Name, n+1), "Synthetic^Phantom"
			options.InstanceUID, options.BitsStored, options.Monochrome1 = dicomio.NewUID(), 12, n%2 == 1
			options.StudyDate = time.Now().AddDate(0, 0, n-past-fresh+1).Format("20060102")
			into := &d.past
			if n >= past {
				options.BodyPart, options.ViewPosition, into = "", "", &d.fresh
			}
			*into = append(*into, demoImage{options.PatientID, options.InstanceUID, func() ([]byte, error) {
				return dicomio.Encode(phantom.Wrap(phantom.Draw(kind, uint64(n)), options))
			}})
		}
	}
}

// copyFiles takes the demo's images from a folder, and trains on its labels.csv if it has one.
func (d *demo) copyFiles(dir string) error {
	files, err := expand([]string{dir})
	if err != nil {
		return err
	}
	images, err := eachFile(d.cmd, "reading", files, demoFile)
	if len(images) == 0 {
		return err
	}
	unseen := map[string]bool{}
	for _, img := range images {
		if _, repeat := d.names[img.uid]; repeat {
			continue
		}
		if d.names[img.uid] = img.name; len(d.names)%5 == 1 {
			d.fresh, unseen[filepath.Clean(img.name)] = append(d.fresh, img), true
		} else {
			d.past = append(d.past, img)
		}
	}
	d.say("Found %d images. Akin works on copies, and leaves %s as it is.", len(d.names), dir)
	clear(d.names)

	list := filepath.Join(dir, "labels.csv")
	if _, err := os.Stat(list); err != nil || d.cfg.Model != "" {
		return nil
	}
	rows, err := labels.Read(list)
	if err != nil {
		note(d.cmd, "The labels are not used: %v", err)
		return nil
	}
	rows = slices.DeleteFunc(rows, func(row labels.Row) bool { return unseen[filepath.Clean(row.Path)] })
	var opts tagger.Options
	if opts.Encoder, err = service.OpenEncoder(d.cfg.Encoder); err != nil {
		return err
	}
	d.say("Training a model on %d of them, from %s.", len(rows), list)
	d.cfg.Model = filepath.Join(filepath.Dir(d.folder), "demo.akin")
	_, err = trainFile(d.cmd, rows, opts, d.cfg.Model)
	return err
}

// demoFile passes a DICOM radiograph on as it is, and wraps any other picture as one.
func demoFile(path string) (demoImage, error) {
	img, err := loadImage(path)
	if err != nil {
		return demoImage{}, err
	}
	uid := img.SOPInstanceUID
	if img.Subject != nil {
		return demoImage{path, uid, func() ([]byte, error) { return intake.ReadFile(path) }}, nil
	}
	return demoImage{path, uid, func() ([]byte, error) {
		img, err := intake.Load(path)
		if err != nil {
			return nil, err
		}
		return dicomio.Encode(phantom.Wrap(img.WorkingCopy, phantom.Options{InstanceUID: uid}))
	}}, nil
}
