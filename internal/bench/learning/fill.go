package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/simd"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

const (
	imagesPerPatient = 4
	stations         = 20
	// rowsPerTransaction keeps SQLite's write-ahead log small.
	rowsPerTransaction = 10_000
)

func uidOf(row int) string { return fmt.Sprintf("2.25.1%038d", row) }

// descriptionOf returns the description that the site's devices give the images with a code.
func descriptionOf(code irma.Code) string {
	return "protocol " + strings.NewReplacer("-", "", "*", "x").Replace(code.String())
}

// labelRules returns the configuration that turns each description back into its code.
func labelRules(sources []corpus.Labelled) string {
	const format = "[[learning.rules]]\nmatch = %q\ncode = %q\n"
	var rules []string
	for _, source := range sources {
		rules = append(rules, fmt.Sprintf(format, descriptionOf(source.Code), source.Code))
	}
	slices.Sort(rules)
	return strings.Join(slices.Compact(rules), "")
}

// filler makes the rows of an archive: first those without a label, and then those with one.
type filler struct {
	data string
	// original and its signature are those of the one image that was imported.
	original  *record.Instance
	signature record.Signature

	// sources are the real images, at the size of the working copies, and signatures has the signature of each.
	sources    []corpus.Labelled
	signatures []radiograph.Signature
}

// fill adds the images to a data folder that has one. It writes to the store, because importing them would take long.
func fill(t testing.TB, data string, sources []corpus.Labelled) {
	ctx := t.Context()
	db, err := store.Open(ctx, filepath.Join(data, store.FileName))
	rig.Check(t, err)
	defer db.Close()

	f := filler{data: data, sources: slices.Clone(sources), signatures: make([]radiograph.Signature, len(sources))}
	f.original, err = db.InstanceByID(ctx, 1)
	rig.Check(t, err)
	f.signature, err = db.Signature(ctx, f.original.ID)
	rig.Check(t, err)
	miniature, err := db.Miniatures(ctx, []int64{f.original.ID})
	rig.Check(t, err)
	rig.Check(t, corpus.Each(len(sources), func(n int) error {
		f.sources[n].Image = simd.RowsOf(sources[n].Image).Shrink(*side)
		f.signatures[n] = radiograph.NewView(f.sources[n].Image).Signature()
		return nil
	}))

	total := *unlabelled + *size
	for first := 0; first < total; first += rowsPerTransaction {
		records := make([]*record.Instance, min(rowsPerTransaction, total-first))
		rig.Check(t, corpus.Each(len(records), func(n int) (err error) {
			records[n], err = f.makeImage(first + n)
			return err
		}))
		rig.Check(t, db.Update(ctx, func(tx *store.Tx) error {
			for n, i := range records {
				signature := f.signatureOf(first + n)
				rig.Check(t, tx.SaveInstance(ctx, i, &signature.Signature.Key)) //nolint:forbidigo // No catalogue is open.
				rig.Check(t, tx.SaveSignature(ctx, i.ID, signature))
				rig.Check(t, tx.SaveMiniature(ctx, i.ID, miniature[f.original.ID]))
			}
			return nil
		}))
	}
	// Without this, the server's first commit would wait for all that has been written.
	testrig.Run(t, "sync", "-f", data)
}

// makeImage returns the record of a row. If the row has a label, it also writes a working copy, which training reads.
func (f *filler) makeImage(row int) (*record.Instance, error) {
	i := *f.original
	i.ID = 0
	i.SOPInstanceUID = uidOf(row)
	i.StudyInstanceUID = uidOf(row) + ".1"
	i.Patient.ID = fmt.Sprint("P", row/imagesPerPatient)
	i.Pixels = i.SOPInstanceUID
	i.Header = record.Header{StationName: fmt.Sprint("XR", row%stations)}
	if row < *unlabelled {
		return &i, nil
	}

	source := f.sources[row%len(f.sources)]
	picture := corpus.Vary(source.Image, row)
	i.Header.SeriesDescription = descriptionOf(source.Code)
	i.Pixels = (&record.Image{Grey: picture}).PixelDigest()
	return &i, writePNG(filepath.Join(f.data, i.WorkingCopyName()), picture)
}

func writePNG(path string, picture *image.Gray) error {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.NoCompression}
	if err := encoder.Encode(&file, picture); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o600)
}

// signatureOf returns the signature of a row's source, with noise in its key and its embedding.
// Describing each image would take as long as the training.
func (f *filler) signatureOf(row int) record.Signature {
	const (
		keyNoise       = 8
		embeddingNoise = 0.01
	)
	random := rand.New(rand.NewPCG(uint64(row), 1))
	signature := f.signature
	signature.Signature = f.signatures[row%len(f.signatures)]
	for n := range signature.Signature.Key {
		signature.Signature.Key[n] ^= byte(random.IntN(keyNoise))
	}
	signature.Embedding = slices.Clone(signature.Embedding)
	for n := range signature.Embedding {
		signature.Embedding[n] += embeddingNoise * random.Float32()
	}
	return signature
}
