package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/erasure"
)

func (s *server) forgetRoutes() {
	handle(s, (*call).forget, operation{
		id:                "forget",
		route:             "POST " + Prefix + "/forget",
		summary:           "Erase a patient from Akin, and keep them out",
		role:              access.Admin,
		grant:             access.Cervigrams,
		wholeInstallation: true,
	})
}

// ForgetRequest names a patient to erase.
type ForgetRequest struct {
	PatientID string `json:"patient_id,omitempty" maxLength:"64"`
	Issuer    string `json:"issuer,omitempty" maxLength:"64" doc:"IssuerOfPatientID, or else the archive's name. Needed only where the ID alone is in doubt."`
	Study     string `json:"study,omitempty" maxLength:"128" doc:"The UID of a study that has no patient ID, in place of the other two"`
	Confirm   bool   `json:"confirm,omitempty" doc:"Without it nothing is erased, and the answer tells what would be"`
}

// Erasure is what was erased, or would be.
type Erasure struct {
	Erased       bool     `json:"erased" doc:"Akin had something of the patient, and has erased it"`
	KeptOut      bool     `json:"kept_out" doc:"The patient is kept out in future, whether or not there was anything to erase"`
	Outcome      string   `json:"outcome" doc:"What was done, in a sentence"`
	Issuer       string   `json:"issuer"`
	OtherIssuers []string `json:"other_issuers,omitempty" doc:"Those under which the same ID is known, and is left as it is"`
	Images       int      `json:"images"`
	Originals    int      `json:"pushed_objects" doc:"Those that their archive is not yet seen to hold"`
	// Models names those that learnt from the images. Akin replaces and removes them.
	Models    []string `json:"models_to_retrain"`
	Pseudonym string   `json:"pseudonym" doc:"What the audit log has in place of the patient's ID"`
}

func (c *call) forget(ctx context.Context, in *jsonBody[ForgetRequest]) (*Erasure, error) {
	result, err := c.Eraser.Forget(ctx, erasure.Request(in.Body))
	if err != nil {
		return nil, err
	}
	c.auditEntry.Target = result.Pseudonym

	out := Erasure(*result)
	if out.Models == nil {
		out.Models = []string{}
	}
	return &out, nil
}
