package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/erasure"
)

func forgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget PATIENT_ID",
		Short: "Erase a patient from Akin, and keep them out",
		Long: `Forget removes a patient's records, working copies, markings, findings, pushed
objects and Akin's copies of their reports. No event, backfill or import brings
them back, and it cannot be undone. The archive is left as it is.

It names the models that learnt from the patient. Train a new one, then remove those.`,
		Example: "  akin forget 12345\n  akin forget 12345 --issuer main --yes\n  akin forget --study 1.2.840.113619.2.55 --yes",
		Args:    cobra.MaximumNArgs(1),
	}
	var r erasure.Request
	out := formatFlag(cmd)
	cmd.Flags().StringVar(&r.Issuer, "issuer", "", "IssuerOfPatientID, or else the archive's `name`, where the ID alone is in doubt")
	cmd.Flags().StringVar(&r.Study, "study", "", "the `UID` of a study that has no patient ID")
	cmd.Flags().BoolVarP(&r.Confirm, "yes", "y", false, "erase; without it, only tell what would be erased")
	return withClient(cmd, false, func(c *client, args []string) error {
		r.PatientID = strings.Join(args, "")
		erased, err := request[erasure.Erasure](c, "POST /forget", nil, r)
		if err != nil {
			return err
		}
		t := newTable()
		t.add("erased", erased.Erased)
		t.add("issuer", erased.Issuer)
		t.add("images", erased.Images)
		t.add("models_to_retrain", strings.Join(erased.Models, " "))
		t.add("pseudonym", erased.Pseudonym)
		if err := out.print(cmd, erased, t); err != nil || r.Confirm {
			return err
		}
		return errors.New("nothing was erased; add --yes")
	})
}
