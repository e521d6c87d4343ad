package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/service"
	"example.com/akin/sidecar/store/blob"
)

const (
	// demoMostTagsShown keeps the table of tags within one screen.
	demoMostTagsShown = 14
	demoPollPause     = 100 * time.Millisecond
)

// tour takes a running server through storing, learning, tagging and searching, and tells what happens.
func (d *demo) tour(c *client, server service.Started) error {
	if len(d.training) > 0 {
		d.say("\nStoring %d of them in a folder archive. Each becomes a NATS event, and is fetched and indexed.",
			len(d.training))
		if _, err := d.storeAndWait(c, d.training); err != nil {
			return err
		}
	}
	if d.synthetic {
		if err := d.teachGroup(c); err != nil {
			return err
		}
	}
	if d.cfg.Model == "" {
		if err := d.trainOnHeaders(c); err != nil {
			return err
		}
	}

	d.say("\nStoring %d that the model has not seen:\n", len(d.unseen))
	status, err := d.storeAndWait(c, d.unseen)
	if err != nil {
		return err
	}
	shown := d.unseen[:min(len(d.unseen), demoMostTagsShown)]
	if err := d.showTags(c, shown); err != nil {
		return err
	}
	reportFolder := filepath.Join(d.archiveFolder(), archive.ReportFolder)
	d.say("\n%d structured reports are in %s.", status.ReportsSent, reportFolder)

	example := d.unseen[0]
	if err := d.showSimilar(c, example); err != nil {
		return err
	}
	if d.synthetic {
		for _, show := range []func(*client) error{d.showBoxSearch, d.showWrongHeader, d.showRouted, d.showCervigrams} {
			if err := show(c); err != nil {
				return err
			}
		}
	}
	return d.showWhatToTry(c, server, example)
}

// storeAndWait puts images in the archive, and waits until Akin has handled them all and sent their reports.
// It returns the archive's status at that time.
func (d *demo) storeAndWait(c *client, images []demoImage) (api.ArchiveStatus, error) {
	for _, img := range images {
		if err := d.store(img); err != nil {
			return api.ArchiveStatus{}, fileError(img.name, err)
		}
	}
	bar := newProgressBar(d.cmd, "indexing")
	defer bar.finish()
	for {
		all, err := getStatus(c)
		if err != nil {
			return api.ArchiveStatus{}, err
		}
		status, _ := findArchive(all, demoArchive)
		handled := status.Images + status.Skipped + status.Failed
		bar.update(handled, len(d.storedNames))
		if handled >= len(d.storedNames) && status.ReportsDue == 0 {
			return status, nil
		}
		time.Sleep(demoPollPause)
	}
}

func (d *demo) store(img demoImage) error {
	object, err := img.encode()
	if err != nil {
		return err
	}
	path := filepath.Join(d.archiveFolder(), img.uid+".dcm")
	if err := blob.WriteFile(path, object, 0o600); err != nil {
		return err
	}
	d.storedNames[img.uid] = img.name
	return nil
}

// trainOnHeaders has the server train a model on the stored images, and approves it if it passes its check.
// If the headers are too poor to train on, the demo goes on without a model.
func (d *demo) trainOnHeaders(c *client) error {
	d.say("Training a model on their labels, and checking it on held-out patients.")
	model, err := request[api.Model](c, "POST /models", nil, nil)
	problem, isProblem := errors.AsType[*api.Problem](err)
	if isProblem && problem.Status == http.StatusConflict {
		d.say("There is no model, so search works but nothing is tagged: %v. Add a labels.csv, or give --model.", err)
		return nil
	}
	if err != nil {
		return err
	}
	d.say("Model %d learnt %d classes, and was %s.", model.Version, model.Classes, model.Check.Verdict)
	if !model.Active {
		return nil
	}
	d.say("Approving it for reports, as an administrator would.")
	_, err = request[api.Model](c, fmt.Sprintf("POST /models/%d/approve", model.Version), nil, nil)
	return err
}

func (d *demo) showTags(c *client, images []demoImage) error {
	t := newTable("image", "code", "confidence", "meaning", "report")
	for _, img := range images {
		stored, err := request[api.Record](c, "GET "+instancePath(img.uid), nil, nil)
		switch {
		case err != nil:
			t.add(img.name, "", "", err.Error(), "")
		case stored.Annotation == nil:
			t.add(img.name, "", "", "not tagged", "")
		case stored.Report == nil:
			t.add(img.name, stored.Code, stored.Annotation.Confidence, stored.Meaning, "none: "+stored.Held.Reason)
		default:
			t.add(img.name, stored.Code, stored.Annotation.Confidence, stored.Meaning, stored.Report.State)
		}
	}
	return t.writeText(d.cmd.OutOrStdout())
}

func (d *demo) showSimilar(c *client, img demoImage) error {
	found, err := request[api.Results](c, "GET "+instancePath(img.uid)+"/similar", url.Values{"k": {"5"}}, nil)
	if err != nil {
		return err
	}
	d.say("\nCases similar to %s:\n", printable(img.name))
	t := newTable("image", "distance")
	for _, result := range found.Results {
		t.add(d.storedNames[result.SOPInstanceUID], result.Distance)
	}
	return t.writeText(d.cmd.OutOrStdout())
}

// showWhatToTry ends the tour with some commands, and a link to the web page.
func (d *demo) showWhatToTry(c *client, server service.Started, example demoImage) error {
	link, err := createLoginLink(c)
	if err != nil {
		return err
	}
	similarURL := server.URL + api.Prefix + instancePath(example.uid) + "/similar?k=3"
	d.say("\nServing on %s until Ctrl-C. Try:\n", server.URL)
	d.say("  curl -H 'Authorization: Bearer %s' '%s'", server.Token, similarURL)
	d.say("  akin status --data %s", d.cfg.Data)
	d.say("\nOr look at it all in a browser. This link logs you in once; `akin login --data %s` prints another.\n",
		d.cfg.Data)
	d.say("  %s/#login=%s", server.URL, link.Code)
	return nil
}
