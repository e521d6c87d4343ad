package backup

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestABackupClearsAwayAKilledOneButNotOneThatRuns(t *testing.T) {
	folder := t.TempDir()
	if err := os.Mkdir(filepath.Join(folder, partialPrefix+"killed"), 0o700); err != nil {
		t.Fatal(err)
	}
	writeNothing := func(io.Writer) error { return nil }
	runAnother := func(io.Writer) error { return writeWhole(filepath.Join(folder, "second.tar"), writeNothing) }
	if err := writeInWorkFolder(filepath.Join(folder, "first.tar"), runAnother); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestAPartialBackupHasNoNameThatAKillCouldLeave(t *testing.T) {
	folder := t.TempDir()
	if writeUnnamed(filepath.Join(t.TempDir(), "probe"), func(io.Writer) error { return nil }) != nil {
		t.Skip(errNoUnnamedFiles)
	}
	err := writeWhole(filepath.Join(folder, "akin.tar"), func(file io.Writer) error {
		_, err := io.WriteString(file, "patient data")
		if entries, _ := os.ReadDir(folder); len(entries) != 0 {
			t.Errorf("during the backup, the folder holds %v", entries)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
