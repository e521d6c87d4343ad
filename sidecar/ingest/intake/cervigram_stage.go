package intake

import (
	"regexp"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
)

var stageWords = map[cervigram.Stage]*regexp.Regexp{
	cervigram.Saline:      regexp.MustCompile(`(?i)saline|nacl|\bnativ|(pre|before|without|no)[ -]?aceti?`),
	cervigram.AceticAcid:  regexp.MustCompile(`(?i)ac[eé]t(ic|o|ique)|essig`),
	cervigram.GreenFilter: regexp.MustCompile(`(?i)\bgreen|gr(ü|ue)nfilter`),
	cervigram.Iodine:      regexp.MustCompile(`(?i)iodine|lugol|schiller|\bjod`),
}

// readStage returns the stage of the examination, from the first attribute that names exactly one.
// It leaves out the study's description, which would name every stage.
func readStage(ds dicomio.Dataset) cervigram.Stage {
	for _, t := range []tag.Tag{tag.ImageComments, tag.SeriesDescription, tag.ContrastBolusAgent} {
		named := stagesNamedIn(joinedText(ds, t))
		if len(named) == 1 {
			return named[0]
		}
	}
	return cervigram.UnknownStage
}

func stagesNamedIn(text string) []cervigram.Stage {
	var named []cervigram.Stage
	for stage := cervigram.Saline; stage <= cervigram.Iodine; stage++ {
		if stageWords[stage].MatchString(text) {
			named = append(named, stage)
			// The words are removed, so that "pre-acetic" does not count as acetic acid as well as saline.
			text = stageWords[stage].ReplaceAllString(text, "")
		}
	}
	return named
}
