package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func forgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget PATIENT_ID",
		Short: "Erase a patient from Akin, and keep them out",
		Long: `Forget removes a patient's records, working copies, markings, findings, pushed
objects and Akin's copies of their reports. No event, backfill or import brings
them back, and it cannot be undone. The archive is left as it is.

The site's models that learnt from the patient are removed. A server first tries to
train a successor to the active one; without a successor, tagging stops.`,
		Example: "  akin forget 12345\n" +
			"  akin forget 12345 --issuer main --yes\n" +
			"  akin forget --study 1.2.840.113619.2.55 --yes",
		Args: cobra.MaximumNArgs(1),
	}
	out := addFormatFlag(cmd)
	var forget api.ForgetRequest
	cmd.Flags().StringVar(&forget.Issuer, "issuer", "",
		"IssuerOfPatientID, or else the archive's `name`, where the ID alone is in doubt")
	cmd.Flags().StringVar(&forget.Study, "study", "", "the `UID` of a study that has no patient ID")
	cmd.Flags().BoolVarP(&forget.Confirm, "yes", "y", false, "erase; without it, only tell what would be erased")

	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		if len(args) == 1 {
			forget.PatientID = args[0]
		}
		erasure, err := request[api.Erasure](c, "POST /forget", nil, forget)
		if err != nil {
			return err
		}
		t := newNameValueTable()
		t.add("erased", erasure.Erased)
		t.add("kept_out", erasure.KeptOut)
		t.add("issuer", erasure.Issuer)
		t.add("images", erasure.Images)
		t.add("pushed_objects", erasure.Originals)
		t.add("models_to_retrain", strings.Join(erasure.Models, " "))
		t.add("pseudonym", erasure.Pseudonym)
		if err := out.print(erasure, t); err != nil {
			return err
		}
		notef(cmd, "%s", printable(erasure.Outcome))
		if !forget.Confirm {
			return errors.New("nothing was erased; add --yes")
		}
		// A script must not take it for success if the patient whom it meant is still there.
		if !erasure.Erased && len(erasure.OtherIssuers) > 0 {
			return errors.New("nothing was erased, and the ID is known under another issuer")
		}
		return nil
	})
}
