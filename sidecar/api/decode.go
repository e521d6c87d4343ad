package api

import (
	"errors"
	"net/http"

	"example.com/akin/dicomio/codec"
	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/intake"
)

// Claim are the parameters by which a person says what a file shows.
type Claim struct {
	Kind    string `query:"kind" enum:"cervigram" doc:"Says that the file is one, whatever its header and pixels suggest. A marking or taken_at says so too."`
	TakenAt string `query:"taken_at" doc:"The stage of an uploaded cervigram"`
}

// claimed decodes an upload, and returns the stage if one is claimed.
func (c *call) claimed(sent received, in Claim, otherwise intake.Claim) (_ *intake.Image, stage *cervigram.Stage, err error) {
	if in != (Claim{}) || sent.marking != nil {
		otherwise = intake.IsCervigram
	}
	if in.TakenAt != "" {
		stage = new(cervigram.Stage)
		if *stage, err = parseStage(in.TakenAt); err != nil {
			return nil, nil, err
		}
	}
	img, err := c.decode(sent, otherwise)
	return img, stage, err
}

func (c *call) decode(sent received, claim intake.Claim) (*intake.Image, error) {
	if sent.UID+sent.Words != "" {
		return nil, problemf(http.StatusBadRequest, "send only one of an image, sop_instance_uid and words, and no marking with words")
	}
	img, err := c.Catalogue.Config.Cervigrams.FromUser(sent.Image, claim)
	if err != nil {
		return nil, unusable(err)
	}
	if !c.SeesKind(img.Kind) {
		return nil, errNoCervigrams
	}
	return img, nil
}

// unusable gives the reason why a file is of no use its status.
func unusable(err error) *Problem {
	p := problemf(http.StatusUnprocessableEntity, "%v", err)
	if _, tooLarge := errors.AsType[codec.LimitError](err); tooLarge {
		return problemf(http.StatusRequestEntityTooLarge, "%v", err)
	}
	if errors.Is(err, intake.ErrUnknownFormat) {
		return problemf(http.StatusUnsupportedMediaType, "%v", err)
	}
	if _, skipped := errors.AsType[intake.Skip](err); skipped {
		p.Type = SkippedProblem
	}
	return p
}

// SkippedProblem is the type of the problem with an upload that is sound, but not for Akin.
const SkippedProblem = "urn:akin:skipped"
