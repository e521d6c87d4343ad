package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/service"
)

const (
	demoArchive = "demo"
	// demoMinImages lets the demo train on far fewer images than a site would.
	demoMinImages = 20
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Show the whole loop, with no set-up",
		Long: `Demo starts the real pipeline on a temporary folder archive, and stores synthetic
radiographs in it. Akin is taught a group whose headers say nothing, and learns the
rest from their headers. It then tags new images, overrules a wrong header, routes
the chests to a receiver of the demo's own, and finds similar cases, whole and by a
box. It marks and searches synthetic cervigrams too, and prints a link that logs you
in to the web page. It serves until it is stopped, and then removes all that it made.

With DIR it does so with copies of your DICOM, PNG or JPEG files: it learns from
DIR/labels.csv or else from the headers of four in five, and tags the fifth.`,
		Example: "  akin demo\n" +
			"  akin demo ~/radiographs\n" +
			"  akin demo ~/radiographs --model site.akin",
		Args: cobra.MaximumNArgs(1),
	}
	cfg := config.Default()
	cmd.Flags().StringVar(&cfg.HTTP.Listen, "listen", cfg.HTTP.Listen, "the `address` to serve on")
	cmd.Flags().StringVar(&cfg.Model, "model", "", "tag with this model `file` rather than learn")
	return withBody(cmd, func(args []string) error {
		scratch, err := os.MkdirTemp("", "akin-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		d := &demo{cmd: cmd, cfg: cfg, scratch: scratch, synthetic: len(args) == 0, storedNames: map[string]string{}}
		if d.synthetic {
			d.receiver, err = startDemoReceiver(cmd.Context())
			if err != nil {
				return err
			}
			defer d.receiver.listener.Close()
			cfg.Routes = []*config.Route{d.receiver.route()}
		} else {
			d.userFolder = args[0]
		}
		if err := d.configure(); err != nil {
			return err
		}
		err = d.run()
		if cmd.Context().Err() != nil {
			// An interrupt is the ordinary way to end the demo.
			return nil
		}
		return err
	})
}

// demo is one run of `akin demo`.
type demo struct {
	cmd *cobra.Command
	cfg *config.Config
	// scratch is the temporary folder that holds all that the demo makes.
	scratch string
	// synthetic tells that the demo draws its images. Otherwise it takes those in userFolder.
	synthetic  bool
	userFolder string

	// training has the images that Akin learns from, and unseen those that it then tags.
	training []demoImage
	unseen   []demoImage
	// storedNames has the name of each image that is in the archive, by SOP Instance UID.
	storedNames map[string]string

	// These are set only for synthetic images. misfiled has a wrong header, and boxed is searched by a box.
	misfiled demoImage
	boxed    demoImage
	receiver *demoReceiver
}

// demoImage is an image that the demo will store in its archive.
type demoImage struct {
	// name is what the demo's tables call it.
	name string
	uid  string
	// shows is the true code of a synthetic radiograph.
	shows irma.Code
	// encode returns its DICOM file. It is called only when the image is stored, to keep little in memory.
	encode func() ([]byte, error)
}

func (d *demo) archiveFolder() string { return filepath.Join(d.scratch, "archive") }

// say writes a line to standard output.
func (d *demo) say(format string, args ...any) {
	fmt.Fprintf(d.cmd.OutOrStdout(), format+"\n", args...)
}

// configure sets up an installation in the scratch folder, with one folder archive that takes reports.
func (d *demo) configure() error {
	if err := os.Mkdir(d.archiveFolder(), 0o700); err != nil {
		return err
	}
	cfg := d.cfg
	cfg.Data = filepath.Join(d.scratch, "data")
	cfg.DICOM.Listen = ""
	cfg.Learning.Automatic = false
	cfg.Learning.MinImages = demoMinImages
	// The synthetic cervigrams are drawings, whose pixels might not be taken for a photograph.
	cfg.Intake.Rules = []intake.Rule{{Words: demoCervigramDescription, AnyPixels: true}}
	cfg.Archives = map[string]*config.Archive{
		demoArchive: {Kind: config.Folder, Path: d.archiveFolder(), WriteReports: true},
	}
	return cfg.Complete(".")
}

// run prepares the images, starts a server, and gives the tour. It then serves until it is interrupted.
func (d *demo) run() error {
	if d.synthetic {
		d.prepareSyntheticImages()
	} else if err := d.prepareUserImages(); err != nil {
		return err
	}
	s, err := service.Open(d.cmd.Context(), d.cfg, warningLog(d.cmd))
	if err != nil {
		return err
	}
	// A tour that fails stops the server, which then returns the tour's error.
	ctx, stop := context.WithCancelCause(d.cmd.Context())
	defer stop(nil)
	startTour := func(server service.Started) {
		go func() {
			if err := d.tour(inProcessClient(ctx, s), server); err != nil {
				stop(err)
			}
		}()
	}
	err = s.Serve(ctx, service.All, startTour)
	return errors.Join(err, s.Close())
}
