package cli

import (
	"bytes"
	"net/url"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/findingtable"
	"example.com/akin/sidecar/ingest/intake"
)

// tableImport imports the files that a table lists, and then sends their findings.
type tableImport struct {
	cmd    *cobra.Command
	client *client
	// stated holds for each file, as far as its row says nothing else.
	stated cervigramFlags
	author string

	table  *findingtable.Import
	byPath map[string]*findingtable.File
}

// run looks for the files in some folders, and then in the table's own. A faulty table imports nothing.
// Its results and its error are as those of [processFiles].
func (t *tableImport) run(tablePath string, folders []string) ([]importedFile, error) {
	if err := t.read(tablePath, folders); err != nil {
		return nil, fileError(tablePath, err)
	}
	var files []inputFile
	for _, f := range t.table.Files {
		files = append(files, inputFile{path: f.Path})
	}
	results, filesErr := processFiles(t.cmd, "importing", files, t.importOne)
	if len(results) == 0 {
		return nil, filesErr
	}

	unused, err := t.sendFindings(results)
	if err != nil {
		return results, fileError(tablePath, err)
	}
	apart, err := t.joinVisits(results)
	if err != nil {
		return results, err
	}
	if filesErr == nil && unused+apart > 0 {
		return results, partialErrorf("%d of %d rows were used only in part", unused+apart, len(files))
	}
	return results, filesErr
}

func (t *tableImport) read(tablePath string, folders []string) error {
	data, err := intake.ReadFile(tablePath)
	if err != nil {
		return err
	}
	options := findingtable.ImportOptions{
		Folders:    append(folders, filepath.Dir(tablePath)),
		Cervigrams: t.stated.isCervigram || t.stated.stage != "",
	}
	t.table, err = findingtable.ReadImport(bytes.NewReader(data), options)
	if err != nil {
		return err
	}
	t.byPath = map[string]*findingtable.File{}
	for _, f := range t.table.Files {
		t.byPath[f.Path] = f
	}

	var ignored []api.ColumnUse
	for _, column := range t.table.Ignored {
		ignored = append(ignored, api.ColumnUse{Heading: column.Heading, Ignored: column.Ignored})
	}
	noteColumns(t.cmd, ignored)
	if lines := t.table.WithoutFile; lines != nil {
		notef(t.cmd, "The export has no picture for %d of its rows, which are skipped. Line %d is the first.",
			len(lines), lines[0])
	}
	if !t.table.HasPatients {
		notef(t.cmd, "No column is named patient, so each new picture without a header counts as a patient of its own.")
	}
	return nil
}

func (t *tableImport) importOne(path string) (importedFile, error) {
	f := t.byPath[path]
	stated := t.stated
	stated.isCervigram = f.IsCervigram
	stated.marking = f.Marking
	if f.HasStage() {
		// The row's own stage is sent with its findings.
		stated.stage = ""
	}
	query := url.Values{
		"author":  {t.author},
		"patient": {f.Filing.PatientID},
		"visit":   {f.Filing.Visit},
		"date":    {f.Filing.Date},
	}
	return importFile(t.client, path, stated, query)
}

// sendFindings saves the stages and the findings of the imported files. It returns how many rows were not used.
func (t *tableImport) sendFindings(results []importedFile) (unused int, err error) {
	clashing := clashingUIDs(results)
	uids := map[string]string{}
	for _, result := range results {
		if clashing[result.SOPInstanceUID] {
			const format = "akin: %s has the UID of another patient's or study's file. Only one of them is kept, " +
				"without findings; give each its own UID"
			notef(t.cmd, format, result.File)
			unused++
			continue
		}
		uids[result.File] = result.SOPInstanceUID
	}
	table, err := t.table.Findings(uids)
	if err != nil || table == nil {
		return unused, err
	}
	rows, err := request[[]api.RowOutcome](t.client, "POST /findings", url.Values{"archive": {config.Imported}}, table)
	if err != nil {
		return 0, err
	}
	// The first column has the UIDs, and is not one of the person's table.
	noteColumns(t.cmd, rows[0].Columns[1:])
	return unused + noteUnusedRows(t.cmd, rows), nil
}

// clashingUIDs returns the set of UIDs under which files of different patients or studies have replaced each other.
func clashingUIDs(results []importedFile) map[string]bool {
	clashing := map[string]bool{}
	earlier := map[string]api.Summary{}
	for _, result := range results {
		other, isRepeated := earlier[result.SOPInstanceUID]
		isOtherCase := other.Patient.ID != result.Patient.ID || other.StudyInstanceUID != result.StudyInstanceUID
		if isRepeated && isOtherCase {
			clashing[result.SOPInstanceUID] = true
		}
		earlier[result.SOPInstanceUID] = result.Summary
	}
	return clashing
}

// joinVisits imports once more each picture that a finding has kept out of its visit, since the table's findings may
// have settled that. It returns how many are still kept out, and tells of those and of the copies.
func (t *tableImport) joinVisits(results []importedFile) (apart int, err error) {
	for n, result := range results {
		if result.IsCopy {
			const format = "%s has the same picture as a file of another patient or visit. They share their markings."
			notef(t.cmd, format, result.File)
		}
		if result.KeptApart == "" {
			continue
		}
		again, err := t.importOne(result.File)
		if err != nil {
			return 0, fileError(result.File, err)
		}
		results[n].Summary = again.Summary
		results[n].KeptApart = again.KeptApart
		if again.KeptApart != "" {
			const format = "akin: %s has its patient, but stays an examination of its own, since it has another %s than " +
				"its visit; give the right one in the table"
			notef(t.cmd, format, result.File, again.KeptApart)
			apart++
		}
	}
	return apart, nil
}
