package damage

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestMain(m *testing.M) { akintest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// onlyWorkingCopy returns the path of the working copy of an installation that has one image.
func onlyWorkingCopy(t *testing.T, a *akintest.Akin) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(a.Data(), "images", "*", "*.png"))
	if len(paths) != 1 {
		t.Fatalf("the working copies are %v", paths)
	}
	return paths[0]
}

func TestABackupKeepsARecordWithoutItsCopyAndBothInstallationsFetchItAgain(t *testing.T) {
	pacs := testrig.StartOrthanc(t, nil)
	image := akintest.Phantom(0, 1)
	uid := akintest.UID(image)
	pacs.Store(akintest.Encode(t, image))
	settings := fmt.Sprintf("[archives.main]\nkind = 'orthanc'\nurl = %q\n", pacs.URL)
	a := akintest.Serve(t, settings)
	a.Settle("main", 1)
	a.Run("correct", uid, "1121-120-200-700")

	must(t, os.Remove(onlyWorkingCopy(t, a)))
	killedBackup := filepath.Join(a.Data(), ".backup-123")
	must(t, os.Mkdir(killedBackup, 0o700))
	file := filepath.Join(t.TempDir(), "akin.tar")
	if result := a.Command("backup", file); result.Code != 3 || !strings.Contains(result.Stderr, uid) {
		t.Fatalf("got %+v", result)
	}
	if _, err := os.Stat(killedBackup); err == nil {
		t.Error("the snapshot of a killed backup remains")
	}

	restored := akintest.Install(t, settings)
	restored.Run("restore", file)
	if listed := restored.Run("failures", "list"); !strings.Contains(listed, uid) {
		t.Errorf("the failures are %s", listed)
	}
	restored.Start()
	for _, installation := range []*akintest.Akin{a, restored} {
		installation.Await("main", "the repair", func(s api.ArchiveStatus) bool { return s.Failed == 0 })
		if answer := installation.Try("GET /instances/"+uid+"/thumbnail", nil); answer.Status != http.StatusOK {
			t.Errorf("the thumbnail has status %d", answer.Status)
		}
		if shown := installation.Run("show", uid); !strings.Contains(shown, "1121-120-200-700") {
			t.Errorf("the correction is lost: %s", shown)
		}
	}
}

func TestImportingAFileAgainMendsItsWorkingCopy(t *testing.T) {
	a := akintest.Serve(t, "")
	image := akintest.Phantom(0, 1)
	thumbnail := "GET /instances/" + akintest.UID(image) + "/thumbnail"
	file := testrig.WriteFile(t, t.TempDir(), "a.dcm", akintest.Encode(t, image))
	a.Run("import", file)
	must(t, os.Truncate(onlyWorkingCopy(t, a), 500))
	if answer := a.Try(thumbnail, nil); answer.Status != http.StatusConflict {
		t.Errorf("the thumbnail has status %d", answer.Status)
	}
	if listed := a.Run("failures", "list"); !strings.Contains(listed, "import its file again") {
		t.Errorf("the failures are %s", listed)
	}

	a.Run("import", file)
	left := akintest.RunJSON[api.Failures](a, "failures", "list").Failures
	if answer := a.Try(thumbnail, nil); answer.Status != http.StatusOK || len(left) != 0 {
		t.Errorf("the thumbnail has status %d, and the failures are %v", answer.Status, left)
	}
}

func TestDoctorFindsACorruptOrEmptyDatabase(t *testing.T) {
	a := akintest.Install(t, "")
	a.Run("import", testrig.WriteFile(t, t.TempDir(), "a.dcm", akintest.Encode(t, akintest.Phantom(0, 1))))
	if result := a.Command("doctor"); !strings.Contains(result.Stdout, "akin.db is sound") {
		t.Fatalf("got %+v", result)
	}

	path := filepath.Join(a.Data(), "akin.db")
	sound, err := os.ReadFile(path)
	must(t, err)
	const page = 4096
	overwritten := bytes.Clone(sound)
	copy(overwritten[5*page:], bytes.Repeat([]byte{0xAA}, page))
	for name, content := range map[string][]byte{"overwritten": overwritten, "halved": sound[:len(sound)/2], "empty": nil} {
		must(t, os.WriteFile(path, content, 0o600))
		if result := a.Command("doctor"); result.Code != 1 || !strings.Contains(result.Stdout, "akin restore") {
			t.Errorf("%s: got %+v", name, result)
		}
	}
}

func TestSendingAnImageAgainMendsACopyThatNobodyHasRead(t *testing.T) {
	a := akintest.Install(t, "")
	address := akintest.FreeAddress(t)
	a.Configure(fmt.Sprintf("[dicom]\nlisten = %q\n", address))
	a.Start()
	image := akintest.Phantom(0, 1)
	must(t, akintest.CStore(t, address, "MODALITY", image))
	a.Settle("received", 1)
	path := onlyWorkingCopy(t, a)
	sound, err := os.ReadFile(path)
	must(t, err)

	must(t, os.Truncate(path, 500))
	must(t, akintest.CStore(t, address, "MODALITY", image))
	testrig.Eventually(t, "the copy to be mended", func() bool {
		present, _ := os.ReadFile(path)
		return bytes.Equal(present, sound)
	})
}
