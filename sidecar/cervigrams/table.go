package cervigrams

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
)

// RowResult is what became of a row in a table of findings.
type RowResult struct {
	// Images are the cervigrams that the row names.
	Images []*record.Instance
	// Unused says why the row changed nothing, or is "".
	Unused string
}

// ApplyRow records the findings and the stage in a row of a table, on the cervigrams within a filter that it names.
// An empty cell changes nothing, and nor does a row that names no one examination.
func (c *Cervigrams) ApplyRow(
	ctx context.Context,
	row findings.Row,
	within record.Filter,
	by record.Editor,
) (RowResult, error) {
	images, err := c.namedBy(ctx, row, within)
	if err != nil {
		return RowResult{}, err
	}
	result := RowResult{Images: images}
	if len(images) == 0 {
		result.Unused = "no such cervigram is indexed"
		return result, nil
	}
	inAnotherStudy := func(i *record.Instance) bool { return i.StudyInstanceUID != images[0].StudyInstanceUID }
	if slices.ContainsFunc(images, inAnotherStudy) {
		result.Unused = fmt.Sprintf(
			"%d files of different examinations have that name; add its folder, or use the UID", len(images))
		return result, nil
	}

	// Several archives may hold the one study, and each has its own examination.
	done := map[examination]bool{}
	for _, i := range images {
		if !done[examinationOf(i)] {
			done[examinationOf(i)] = true
			if _, err := c.changeFindings(ctx, i, row.Over, by); err != nil {
				return result, err
			}
		}
		if row.Stage != nil {
			if _, err := c.SetStage(ctx, i, *row.Stage, by); err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

func (c *Cervigrams) namedBy(ctx context.Context, row findings.Row, within record.Filter) ([]*record.Instance, error) {
	selection := record.Selection{
		Filter: onlyCervigrams(within),
		UID:    row.Image,
		Study:  row.Study,
		Source: fileName(row.File),
	}
	images, err := c.catalogue.List(ctx, selection, maxPhotographs)
	if row.File == "" {
		return images, err
	}
	return slices.DeleteFunc(images, func(i *record.Instance) bool { return !samePathEnd(row.File, i.Source) }), err
}

// onlyCervigrams narrows a filter to this kind.
func onlyCervigrams(filter record.Filter) record.Filter {
	if filter.AdmitsKind(record.Cervigram) {
		filter.Kinds = []record.Kind{record.Cervigram}
	} else {
		filter.Kinds = []record.Kind{}
	}
	return filter
}

// comparablePath spells a path from any system in one way: in lower case, with slashes, and with one in front.
func comparablePath(name string) string {
	return path.Clean("/" + strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

// fileName returns the name by which a table finds an imported file: without its folders, in lower case.
func fileName(source string) string {
	_, name := path.Split(comparablePath(source))
	return name
}

// samePathEnd tells whether a table's cell can mean an imported file, which it can if one path ends in the other.
func samePathEnd(cell, source string) bool {
	if source == "" {
		return false
	}
	cell, source = comparablePath(cell), comparablePath(source)
	return strings.HasSuffix(source, cell) || strings.HasSuffix(cell, source)
}
