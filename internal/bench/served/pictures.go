package served

import (
	"bytes"
	"database/sql"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

// GeneratedRows are the imported records that a benchmark has written straight to the store.
type GeneratedRows struct {
	FirstID, LastID int
	UID             func(id int) string
}

// LinkWorkingCopies gives each row the working copy of one of the pictures, by its ID modulo their number, as a hard
// link. The rows then share a few pictures, which other measurements must not see.
func LinkWorkingCopies(t testing.TB, data string, rows GeneratedRows, pictures []record.Image) {
	db, err := sql.Open("sqlite", filepath.Join(data, store.FileName)+"?_pragma=busy_timeout(60000)")
	rig.Check(t, err)
	defer db.Close()
	for n, picture := range pictures {
		var file bytes.Buffer
		encoder := png.Encoder{CompressionLevel: png.BestSpeed}
		rig.Check(t, encoder.Encode(&file, picture.WorkingCopy()))
		source := testrig.WriteFile(t, data, fmt.Sprintf("sources/%d.png", n), file.Bytes())

		i := record.Instance{Archive: config.Imported, Pixels: picture.PixelDigest()}
		tx, err := db.Begin()
		rig.Check(t, err)
		for id := n; id <= rows.LastID; id += len(pictures) {
			if id < rows.FirstID {
				continue
			}
			_, err := tx.Exec(`UPDATE records SET record = json_set(record, '$.pixels', ?) WHERE instance = ?`, i.Pixels, id)
			rig.Check(t, err)
			i.SOPInstanceUID = rows.UID(id)
			link := filepath.Join(data, i.WorkingCopyName())
			rig.Check(t, os.MkdirAll(filepath.Dir(link), 0o700))
			rig.Check(t, os.Link(source, link))
		}
		rig.Check(t, tx.Commit())
	}
	// Without this, the audit log's next commit would wait for all that has been written.
	testrig.Run(t, "sync", "-f", data)
}
