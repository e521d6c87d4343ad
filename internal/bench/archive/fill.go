package main

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/akin/features/radiograph"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

const (
	// fastPragmas give up SQLite's safety in a crash for speed, and give it a cache of 500 MB.
	fastPragmas = "?_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)&_pragma=cache_size(-500000)"

	imagesPerStudy   = 2
	imagesPerPatient = 4
)

func uidOf(row int) string { return fmt.Sprintf("2.25.1%038d", row) }

// modalityOf makes one image in a hundred a mammogram, and shares the rest between CR and DX.
func modalityOf(row int) string {
	switch {
	case row%100 == 0:
		return "MG"
	case row%2 == 0:
		return "CR"
	default:
		return "DX"
	}
}

// studyDateOf spreads the rows evenly over ten years.
func studyDateOf(row, size int) string {
	const days = 3650
	return time.Date(2015, time.January, 1+row*days/size, 0, 0, 0, 0, time.UTC).Format("20060102")
}

// template is what all the copies take from the one image that was imported.
type template struct {
	uid, pixels, record, model string
	detail, belief             []byte
}

func readTemplate(t testing.TB, tx *sql.Tx) template {
	const query = `SELECT sop_instance_uid, pixels, record, model, detail, belief FROM instances, records, signatures`
	var only template
	row := tx.QueryRow(query)
	rig.Check(t, row.Scan(&only.uid, &only.pixels, &only.record, &only.model, &only.detail, &only.belief))
	return only
}

// prepare returns a function that executes a statement, and fails the run on an error.
func prepare(t testing.TB, tx *sql.Tx, query string) func(args ...any) {
	statement, err := tx.Prepare(query)
	rig.Check(t, err)
	return func(args ...any) {
		_, err := statement.Exec(args...)
		rig.Check(t, err)
	}
}

// fill copies the only record in a data folder until there are size of them. Each has its own UID, key, patient,
// date, modality and code. It writes SQL, because a million imports would take hours.
func fill(t testing.TB, data string, keys *corpus.Keys, codes []corpus.Labelled, size int) {
	db, err := sql.Open("sqlite", filepath.Join(data, store.FileName)+fastPragmas)
	rig.Check(t, err)
	defer db.Close()
	tx, err := db.Begin()
	rig.Check(t, err)

	original := readTemplate(t, tx)
	insertInstance := prepare(t, tx, `INSERT INTO instances (
			id, sop_instance_uid, study_instance_uid, patient,
			study_date, modality, code, confidence, search_key,
			model, signature_version, archive, kind,
			archive_id, disputed, corrected, encoder)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', FALSE, FALSE, '')`)
	insertRecord := prepare(t, tx, `INSERT INTO records VALUES (?, ?)`)
	insertSignature := prepare(t, tx, `INSERT INTO signatures (instance, detail, belief) VALUES (?, ?, ?)`)

	random := rand.New(rand.NewPCG(1, 2))
	for row := 2; row <= size; row++ {
		uid := uidOf(row)
		studyUID := uidOf(size + row/imagesPerStudy)
		patientKey := fmt.Sprintf(`imported\%08d`, random.IntN(size/imagesPerPatient))
		code := codes[random.IntN(len(codes))].Code.String()
		// Most confidences are close to 1, as a trained model's are.
		confidence := 1 - random.ExpFloat64()/30
		key := keys.At(row)

		// The tables grow in turns, so that their pages are scattered in the file as a real archive's are.
		insertInstance(
			row, uid, studyUID, patientKey,
			studyDateOf(row, size), modalityOf(row), code, confidence, key[:],
			original.model, radiograph.SignatureVersion, config.Imported, record.Radiograph,
		)
		ownPixels := fmt.Sprintf("%0*x", len(original.pixels), row)
		ownRecord := strings.Replace(original.record, original.uid, uid, 1)
		insertRecord(row, strings.Replace(ownRecord, original.pixels, ownPixels, 1))
		insertSignature(row, original.detail, original.belief)
	}
	rig.Check(t, tx.Commit())
}
