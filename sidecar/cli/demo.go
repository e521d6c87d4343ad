package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/blob"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/service"
	"example.com/akin/sidecar/store"
)

const demoArchive = "demo"

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Show the whole loop, with no set-up",
		Long: `Demo starts the real pipeline on a temporary folder archive, and stores synthetic
radiographs in it. Akin learns from their headers, then tags new ones whose
headers do not say what they show, writes their reports and finds similar cases.
It marks and searches synthetic cervigrams too, and prints a link that logs you in
to the web page. It serves until it is stopped, and then removes all that it made.

With DIR it does so with copies of your DICOM, PNG or JPEG files: it learns from
DIR/labels.csv or else from the headers of four in five, and tags the fifth.`,
		Example: "  akin demo\n  akin demo ~/radiographs\n  akin demo ~/radiographs --model site.akin",
		Args:    cobra.MaximumNArgs(1),
	}
	cfg := config.Default()
	cfg.DICOM.Listen = ""
	cmd.Flags().StringVar(&cfg.HTTP.Listen, "listen", cfg.HTTP.Listen, "the `address` to serve on")
	cmd.Flags().StringVar(&cfg.Model, "model", "", "tag with this model `file` rather than learn")
	cmd.RunE = run(func(cmd *cobra.Command, args []string) error {
		dir, err := os.MkdirTemp("", "akin-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		d := &demo{cmd: cmd, cfg: cfg, folder: filepath.Join(dir, "archive"), names: map[string]string{}}
		cfg.Data, cfg.Learning.Automatic, cfg.Learning.MinImages = filepath.Join(dir, "data"), false, 20
		// A drawing need not pass for a photograph.
		cfg.Cervigrams.Rules = []intake.Rule{{Words: "Synthetic colposcopy", AnyPixels: true}}
		cfg.Archives = map[string]*config.Archive{demoArchive: {Kind: config.Folder, Path: d.folder, WriteReports: true}}
		if err := errors.Join(os.Mkdir(d.folder, 0o700), cfg.Complete(".")); err != nil {
			return err
		}
		if d.synthetic = len(args) == 0; d.synthetic {
			d.drawPhantoms()
		} else {
			err = d.copyFiles(args[0])
		}
		if err == nil {
			err = d.serve()
		}
		if cmd.Context().Err() != nil {
			return nil
		}
		return err
	})
	return cmd
}

// demo is one run of `akin demo`.
type demo struct {
	cmd       *cobra.Command
	cfg       *config.Config
	folder    string
	synthetic bool
	// past is what Akin learns from, and fresh what it then tags.
	past, fresh []demoImage
	names       map[string]string // by SOP Instance UID
}

type demoImage struct {
	name, uid string
	object    func() ([]byte, error)
}

func (d *demo) say(format string, args ...any) {
	fmt.Fprintf(d.cmd.OutOrStdout(), format+"\n", args...)
}

func (d *demo) serve() error {
	s, err := service.Open(d.cmd.Context(), d.cfg, warnings(d.cmd))
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(d.cmd.Context())
	defer stop(nil)
	err = s.Serve(ctx, func(started service.Started) {
		go func() {
			if err := d.tour(direct(ctx, s), started); err != nil {
				stop(err)
			}
		}()
	})
	return errors.Join(err, s.Close())
}

func (d *demo) tour(c *client, started service.Started) error {
	if len(d.past) > 0 {
		d.say("\nStoring %d of them in a folder archive. Each becomes a NATS event, and is fetched and indexed.", len(d.past))
		if _, err := d.store(c, d.past); err != nil {
			return err
		}
	}
	if err := d.learn(c); err != nil {
		return err
	}
	d.say("\nStoring %d that the model has not seen:\n", len(d.fresh))
	status, err := d.store(c, d.fresh)
	if err != nil {
		return err
	}
	shown := d.fresh[:min(len(d.fresh), 14)]
	if err := d.showTags(c, shown); err != nil {
		return err
	}
	d.say("\n%d structured reports are in %s.", status.ReportsSent, filepath.Join(d.folder, archive.ReportFolder))
	if err := d.showSimilar(c, shown[0]); err != nil {
		return err
	}
	if d.synthetic {
		if err := d.showCervigrams(c); err != nil {
			return err
		}
	}
	link, err := loginLink(c)
	if err != nil {
		return err
	}
	d.say("\nServing on %s until Ctrl-C. Try:\n", started.URL)
	d.say("  curl -H 'Authorization: Bearer %s' '%s%s/instances/%s/similar?k=3'", started.Token, started.URL, api.Prefix, shown[0].uid)
	d.say("  akin status --data %s", d.cfg.Data)
	d.say("\nOr look at it all in a browser. This link logs you in once; `akin login --data %s` prints another.\n", d.cfg.Data)
	d.say("  %s/#login=%s", started.URL, link.Code)
	return nil
}

// store puts images in the archive, and waits until the pipeline is through with them.
func (d *demo) store(c *client, images []demoImage) (api.ArchiveStatus, error) {
	for _, img := range images {
		object, err := img.object()
		if err == nil {
			err = blob.WriteFile(filepath.Join(d.folder, img.uid+".dcm"), object, 0o600)
		}
		if err != nil {
			return api.ArchiveStatus{}, about(img.name, err)
		}
		d.names[img.uid] = img.name
	}
	update, finish := progress(d.cmd, "indexing")
	defer finish()
	for {
		status, err := request[api.Status](c, "GET /status", nil, nil)
		if err != nil {
			return api.ArchiveStatus{}, err
		}
		a := status.Archives[0]
		done := a.Images + a.Skipped + a.Failed
		if update(done, len(d.names)); done >= len(d.names) && a.ReportsDue == 0 {
			return a, nil
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (d *demo) learn(c *client) error {
	if d.cfg.Model != "" {
		return nil
	}
	d.say("Training a model on their headers, and checking it on held-out patients.")
	model, err := request[store.Model](c, "POST /models", nil, nil)
	if p, ok := errors.AsType[*api.Problem](err); ok && p.Status == http.StatusConflict {
		d.say("There is no model, so search works but nothing is tagged: %v. Add a labels.csv, or give --model.", err)
		return nil
	}
	if err != nil {
		return err
	}
	d.say("Model %d learnt %d classes, and was %s.", model.Version, model.Classes, model.Check.Verdict)
	if model.Active {
		d.say("Approving it for reports, as an administrator would.")
		_, err = request[store.Model](c, "POST /models/"+strconv.Itoa(model.Version)+"/approve", nil, nil)
	}
	return err
}

func (d *demo) showTags(c *client, images []demoImage) error {
	t := newTable("image", "code", "confidence", "meaning", "report")
	for _, img := range images {
		r, err := request[api.Record](c, "GET /instances/"+img.uid, nil, nil)
		switch {
		case err != nil:
			t.add(img.name, "", "", err.Error(), "")
		case r.Annotation == nil:
			t.add(img.name, "", "", "not tagged", "")
		case r.Report == nil:
			t.add(img.name, r.Code, r.Annotation.Confidence, r.Meaning, "none: "+r.Held.Reason)
		default:
			t.add(img.name, r.Code, r.Annotation.Confidence, r.Meaning, r.Report.State)
		}
	}
	return t.writeText(d.cmd.OutOrStdout())
}

func (d *demo) showSimilar(c *client, img demoImage) error {
	found, err := request[api.Results](c, "GET /instances/"+img.uid+"/similar", url.Values{"k": {"5"}}, nil)
	if err != nil {
		return err
	}
	d.say("\nCases similar to %s:\n", printable(img.name, ""))
	t := newTable("image", "distance")
	for _, r := range found.Results {
		t.add(d.names[r.SOPInstanceUID], r.Distance)
	}
	return t.writeText(d.cmd.OutOrStdout())
}
