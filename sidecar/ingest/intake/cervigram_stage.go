package intake

import (
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/cervigram"
)

// readStage returns the stage of the examination, from the first attribute that leaves no doubt.
// It leaves out the study's description, which would name every stage.
func readStage(ds dicomio.Dataset) cervigram.Stage {
	for _, t := range []tag.Tag{tag.ImageComments, tag.SeriesDescription, tag.ContrastBolusAgent} {
		named := stagesNamedIn(joinedText(ds, t))
		// The filter is swung in after saline or acetic acid, and then decides the colours.
		if len(named) == 2 && named[1] == cervigram.GreenFilter {
			return cervigram.GreenFilter
		}
		if len(named) == 1 {
			return named[0]
		}
	}
	return cervigram.UnknownStage
}

// stagesNamedIn returns the stages that a text names, in the order of an examination.
func stagesNamedIn(text string) []cervigram.Stage {
	text = withoutFilter.ReplaceAllString(plainWords(text), "")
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
