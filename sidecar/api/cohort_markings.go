package api

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/cohorts"
)

// cocoFile is the file of an export that has all its markings in COCO's format.
const cocoFile = "coco.json"

// markingColumns are those that the table of an export with markings has in addition.
var markingColumns = []cohortColumn{
	{heading: "marking", cell: func(r *CohortRow) string { return r.MarkingFile }},
	{heading: "mask", cell: func(r *CohortRow) string { return r.MaskFile }},
}

// markingsExport adds the markings of a cohort to its tar file. The two halves of [cocoFile] wait in scratch files.
type markingsExport struct {
	files               *tar.Writer
	coco                *cohorts.COCO
	images, annotations *os.File
	// discard removes the scratch files.
	discard func()
}

func newMarkingsExport(files *tar.Writer, scratchFolder string) (*markingsExport, error) {
	images, discardImages, err := createScratchFile(scratchFolder)
	if err != nil {
		return nil, err
	}
	annotations, discardAnnotations, err := createScratchFile(scratchFolder)
	if err != nil {
		discardImages()
		return nil, err
	}
	return &markingsExport{
		files:       files,
		coco:        cohorts.NewCOCO(images, annotations),
		images:      images,
		annotations: annotations,
		discard: func() {
			discardImages()
			discardAnnotations()
		},
	}, nil
}

// add writes the marking of a row, if it has one, in the pixels of its working copy. It notes the files in the row.
func (m *markingsExport) add(row *CohortRow) error {
	if row.Marking == nil {
		return nil
	}
	original := image.Pt(row.Columns, row.Rows)
	size := cervigram.WorkingSize(original)
	marking := row.Marking.Scaled(original, size)

	encoded, err := json.Marshal(marking)
	if err != nil {
		return err
	}
	row.MarkingFile = path.Join("markings", row.Archive, row.SOPInstanceUID+".json")
	if err := addBytesToTar(m.files, row.MarkingFile, encoded); err != nil {
		return err
	}

	var mask bytes.Buffer
	if err := png.Encode(&mask, cohorts.Mask(marking, size)); err != nil {
		return err
	}
	row.MaskFile = path.Join("masks", row.Archive, row.SOPInstanceUID+".png")
	if err := addBytesToTar(m.files, row.MaskFile, mask.Bytes()); err != nil {
		return err
	}
	return m.coco.Add(row.File, size, marking)
}

// end writes [cocoFile].
func (m *markingsExport) end() error {
	if err := m.coco.End(); err != nil {
		return err
	}
	return addScratchFilesToTar(m.files, cocoFile, m.images, m.annotations)
}
