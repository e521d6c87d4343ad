package main

import (
	"database/sql"
	"errors"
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
	"example.com/akin/sidecar/intake"
	"example.com/akin/sidecar/store"
)

func uidOf(row int) string { return fmt.Sprintf("2.25.1%038d", row) }

// fill copies the only record in a data folder until there are size, each with its own UID, key,
// patient, date, modality and code. It writes SQL, as a million imports would take hours.
func fill(t testing.TB, data string, keys *corpus.Keys, codes []corpus.Labelled, size int) {
	db, err := sql.Open("sqlite", filepath.Join(data, store.FileName)+"?_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)&_pragma=cache_size(-500000)")
	rig.Check(t, err)
	defer db.Close()
	tx, err := db.Begin()
	rig.Check(t, err)
	var uid, record, model string
	var detail, belief []byte
	rig.Check(t, tx.QueryRow(`SELECT sop_instance_uid, record, model, detail, belief FROM instances, records, signatures`).
		Scan(&uid, &record, &model, &detail, &belief))
	insert, err := tx.Prepare(`INSERT INTO instances (id, sop_instance_uid, study_instance_uid, patient, study_date, modality, code, confidence,
			search_key, model, signature_version, archive, kind, archive_id, disputed, corrected, encoder)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', FALSE, FALSE, '')`)
	rig.Check(t, err)
	insertRecord, err1 := tx.Prepare(`INSERT INTO records VALUES (?, ?)`)
	insertSignature, err2 := tx.Prepare(`INSERT INTO signatures (instance, detail, belief) VALUES (?, ?, ?)`)
	rig.Check(t, errors.Join(err1, err2))
	r := rand.New(rand.NewPCG(1, 2))
	for row := 2; row <= size; row++ {
		key, modality := keys.At(row), []string{"CR", "DX"}[row%2]
		if row%100 == 0 {
			modality = "MG"
		}
		date := time.Date(2015, 1, 1+row*3650/size, 0, 0, 0, 0, time.UTC).Format("20060102")
		_, err = insert.Exec(row, uidOf(row), uidOf(size+row/2), fmt.Sprintf(`imported\%08d`, r.IntN(size/4)), date, modality,
			codes[r.IntN(len(codes))].Code.String(), 1-r.ExpFloat64()/30, key[:],
			model, radiograph.SignatureVersion, config.Imported, intake.Radiograph)
		rig.Check(t, err)
		// The tables grow in turns, so that their pages lie scattered in the file as a real archive's do.
		_, err1 = insertRecord.Exec(row, strings.Replace(record, uid, uidOf(row), 1))
		_, err2 = insertSignature.Exec(row, detail, belief)
		rig.Check(t, errors.Join(err1, err2))
	}
	rig.Check(t, tx.Commit())
}
