package findingtable

import (
	"context"
	"slices"

	"example.com/akin/sidecar/catalogue"
	"example.com/akin/sidecar/record"
)

// noteSkipped adds to a row's outcome the cells that are not in force although its edit has been saved. They repeat
// what a table gave before, and a person has changed that since.
func (l Loader) noteSkipped(ctx context.Context, edit catalogue.FindingsEdit, out *Outcome) error {
	history, err := l.Catalogue.History(ctx, edit.Image)
	if err != nil {
		return err
	}
	history = history.For(edit.Image)

	changes := map[string]record.NamedFindings{
		record.ImageFindingsTopic:                  edit.Change.Image,
		record.StudyFindingsTopic(edit.Image.Kind): edit.Change.Study,
	}
	for topic, change := range changes {
		inForce := history.Findings(topic)
		for name, cell := range change {
			if !inForce[name].Equal(cell) {
				out.Skipped = append(out.Skipped, name)
			}
		}
	}

	stage := out.stageOf(edit.Image)
	said := history.InForce(record.StageTopic)
	if stage != nil && (said == nil || *said.Stage != *stage) {
		out.Skipped = append(out.Skipped, record.StageTopic)
	}

	slices.Sort(out.Skipped)
	out.Skipped = slices.Compact(out.Skipped)
	return nil
}
