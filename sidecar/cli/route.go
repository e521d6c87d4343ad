package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func routeCommand() *cobra.Command {
	return parentCommand("route", "See and try the routes, and send a list of images down one",
		routeListCommand(),
		routeDryRunCommand(),
		routeSendCommand(),
	)
}

func routeListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the configured routes",
		Long:    "List shows each route's rule and destination. `akin status` shows what each has sent, and what waits.",
		Example: "  akin route list --config akin.toml",
		Args:    cobra.NoArgs,
	}
	out := addFormatFlag(cmd)
	return withClient(cmd, failIfAbsent, func(c *client, _ []string) error {
		list, err := request[api.Routes](c, "GET /routes", nil, nil)
		if err != nil {
			return err
		}
		t := newTable("name", "rule", "threshold", "archives", "whole_study", "prior", "url", "ae_title")
		for _, r := range list.Routes {
			rule := cmp.Or(r.Code, r.Shows, "manual")
			t.add(r.Name, rule, r.Threshold, strings.Join(r.Archives, ","), r.WholeStudy, r.Prior, r.URL, r.AETitle)
		}
		return out.print(list, t)
	})
}

func routeDryRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dry-run [NAME]",
		Short: "Tell which stored images a route or a rule would have matched",
		Long: `Dry-run tries a configured route on the images that Akin has, by their present tags.
Without a name, --code or --shows is the rule. It sends nothing.`,
		Example: "  akin route dry-run chest-ai --from 2024-06-01\n" +
			"  akin route dry-run --shows 'chest frontal' --threshold 0.99 --unsure",
		Args: cobra.MaximumNArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addFilterFlags(cmd)
	addQueryFlag(cmd, query, "threshold", "the least `confidence`, from 0 to 1, in place of the route's own")
	unsure := cmd.Flags().Bool("unsure", false, "list the images whose tag fits, but is not sure enough")
	limit := cmd.Flags().Int("limit", 20, "list at most this `many` images, the newest first")

	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		if err := checkArchiveNames(c, query); err != nil {
			return err
		}
		query["route"] = args
		query.Set("unsure", strconv.FormatBool(*unsure))
		query.Set("limit", strconv.Itoa(*limit))
		result, err := request[api.RouteDryRun](c, "GET /routes/dry-run", query, nil)
		if err != nil {
			return err
		}
		t := newTable("sop_instance_uid", "archive", "study_date", "code", "confidence", "meaning")
		for _, img := range result.Images {
			t.add(img.SOPInstanceUID, img.Archive, img.StudyDate, img.Code, img.RuleConfidence, img.Meaning)
		}
		if err := out.print(result, t); err != nil {
			return err
		}
		const summary = "Of %d radiographs, %d match at a threshold of %v. Another %d fit, but are unsure."
		notef(cmd, summary, result.Examined, result.Matched, result.Threshold, result.Unsure)
		if result.Untagged > 0 {
			notef(cmd, "%d have no tag yet, so they match no rule.", result.Untagged)
		}
		if result.NoModel != "" {
			notef(cmd, "%s", result.NoModel)
		}
		return nil
	})
}

func routeSendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "send NAME",
		Short: "Send the originals of a list of images down a route",
		Long: `Send queues every image that passes the filters, whatever the route's own rule says.
The originals have the patients' names. The server sends them, after any new images.
It asks before it queues more than 100.`,
		Example: "  akin route send chest-ai --shows 'chest frontal' --from 2024-06-01\n" +
			"  akin route send research --shows knee --yes",
		Args: cobra.ExactArgs(1),
	}
	out := addFormatFlag(cmd)
	query := addFilterFlags(cmd)
	addQueryFlag(cmd, query, "kind", "the `kind` of image, if not radiograph")
	onePerPatient := cmd.Flags().Bool("one-per-patient", false, "only one image of each patient, from the latest study")
	again := cmd.Flags().Bool("again", false, "also send the images that the route has sent before")
	dryRun := cmd.Flags().Bool("dry-run", false, "only count the images")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask before a large send")

	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		if err := checkArchiveNames(c, query); err != nil {
			return err
		}
		name := args[0]
		query.Set("one_per_patient", strconv.FormatBool(*onePerPatient))
		query.Set("again", strconv.FormatBool(*again))
		send := func(dryRun, confirm bool) (api.CohortSend, error) {
			query.Set("dry_run", strconv.FormatBool(dryRun))
			query.Set("confirm", strconv.FormatBool(confirm))
			return request[api.CohortSend](c, "POST /routes/"+url.PathEscape(name)+"/send", query, nil)
		}

		result, err := send(true, *yes)
		if err != nil {
			return err
		}
		if !*dryRun {
			available := result.Selected - result.Unavailable
			if result.NeedsConfirmation && !askYesOrNo(cmd, fmt.Sprintf("Send %d images to %s?", available, name)) {
				return fmt.Errorf("nothing was queued; to send %d images, add --yes", available)
			}
			result, err = send(false, *yes || result.NeedsConfirmation)
			if err != nil {
				return err
			}
		}

		t := newNameValueTable()
		t.add("selected", result.Selected)
		t.add("unavailable", result.Unavailable)
		t.add("queued", result.Queued)
		if result.Queued > 0 && c.standalone() {
			notef(cmd, "The images wait until `akin serve` runs.")
		}
		return out.print(result, t)
	})
}
