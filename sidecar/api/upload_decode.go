package api

import (
	"cmp"
	"errors"
	"net/http"

	"example.com/akin/dicomio/codec"
	"example.com/akin/sidecar/ingest/intake"
	"example.com/akin/sidecar/record"
)

// DeclaredKind has the parameters by which a person says what a file shows.
type DeclaredKind struct {
	Kind    declarableKind `query:"kind" doc:"Says that the file is one, whatever its header and pixels suggest. A marking, taken_at or frame says so too."`
	TakenAt string         `query:"taken_at" doc:"The stage of an uploaded cervigram"`
	UploadedFrame
}

// requireKind refuses a declared kind that differs from one which is already settled.
func (declared DeclaredKind) requireKind(settled record.Kind) error {
	if declared.Kind == "" || record.Kind(declared.Kind) == settled {
		return nil
	}
	const format = "kind is %s, but the search starts from a %s; only an uploaded file can be taken for another kind"
	return problemf(http.StatusBadRequest, format, declared.Kind, settled)
}

// declaredClaim returns what to tell the decoder about an upload's kind, or the fallback if the caller declared none.
func (c *call) declaredClaim(declared DeclaredKind, sent *receivedUpload, fallback intake.Claim) intake.Claim {
	switch {
	case declared.Kind != "":
		return c.kinds[record.Kind(declared.Kind)].claim
	case declared.TakenAt != "" || declared.Frame != 0 || sent.outlines != nil:
		return intake.IsCervigram
	}
	return fallback
}

// decodeDeclared is [call.decode] for an operation that lets the caller declare what the file shows.
func (c *call) decodeDeclared(sent *receivedUpload, declared DeclaredKind) (*record.Image, error) {
	stage, err := parseOptionalStage(declared.TakenAt)
	if err != nil {
		return nil, err
	}
	img, err := c.decode(sent, c.declaredClaim(declared, sent, intake.Guess), declared.UploadedFrame)
	if err != nil {
		return nil, err
	}
	if stage != nil {
		img.Stage = *stage
	}
	return img, c.Catalogue.RecognisePatient(c.web.Request().Context(), img)
}

// decode decodes an uploaded image that will not be stored.
func (c *call) decode(sent *receivedUpload, claim intake.Claim, wanted UploadedFrame) (*record.Image, error) {
	if err := sent.requireOnlyFile(); err != nil {
		return nil, err
	}
	defer intake.ReserveInflation(sent.Image)()
	img, err := c.Config.Intake.FromUser(sent.Image, claim)
	if err != nil {
		return nil, unusableFile(err)
	}
	if err := c.authorizeKind(img.Kind); err != nil {
		return nil, err
	}
	img, err = intake.FrameOfFile(img, sent.Image, wanted.Frame)
	if err != nil {
		return nil, unusableFile(err)
	}
	return img, nil
}

// requireOnlyFile refuses an upload that names a stored image, or has words.
func (sent *receivedUpload) requireOnlyFile() error {
	if sent.UID != "" || sent.Words != "" {
		const detail = "send only one of an image, sop_instance_uid and words, and no marking with words"
		return problemf(http.StatusBadRequest, detail)
	}
	return nil
}

// unusableFile returns the answer for the reason why a file could not be read.
func unusableFile(reason error) error {
	problem := problemf(http.StatusUnprocessableEntity, "%v", reason)
	plain := "Akin cannot read this file, which may be damaged or incomplete"
	switch {
	case hasType[codec.LimitError](reason):
		problem = problemf(http.StatusRequestEntityTooLarge, "%v", reason)
		plain = "the image is too large for Akin"
	case errors.Is(reason, intake.ErrUnknownFormat):
		return problemf(http.StatusUnsupportedMediaType, "%v", reason)
	case hasType[intake.NoSuchFrame](reason):
		return problem
	case hasType[intake.Skip](reason):
		problem = skippedProblem(reason)
		if hasType[intake.MayBeCervigram](reason) {
			problem.PossibleKind = string(record.Cervigram)
		}
		plain = "Akin does not take this file, as it is neither a radiograph nor a cervigram for reading"
	case hasType[codec.UnsupportedError](reason):
		plain = "the image is stored in a form that Akin cannot read"
	}
	return record.WithPlainText(problem, cmp.Or(record.PlainText(reason), plain))
}
