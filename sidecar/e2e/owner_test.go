package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

func TestRootLeavesNothingInAnotherUsersDataFolder(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only as root")
	}
	a := akintest.Serve(t, "")
	empty := akintest.Install(t, "")
	file := filepath.Join(t.TempDir(), "backup.tar")
	must(t, os.Mkdir(empty.Data(), 0o700))
	testrig.Run(t, "chown", "-R", "nobody", a.Data(), empty.Data())
	// Root may use a server that has the folder open.
	a.Run("status")
	a.Stop()
	testrig.Run(t, "chown", "-R", "nobody", a.Data())
	a.Run("backup", file)
	image := testrig.WriteFile(t, t.TempDir(), "1.dcm", akintest.Encode(t, akintest.Phantom(0, 1)))
	for _, result := range []akintest.Result{
		a.Command("import", image),
		empty.Command("import", image),
		empty.Command("restore", file),
	} {
		if result.Code != 1 || !strings.Contains(result.Stderr, "sudo -u") {
			t.Errorf("got %+v", result)
		}
	}
	if left := testrig.Run(t, "find", a.Data(), empty.Data(), "-user", "root"); left != "" {
		t.Errorf("root has left %s", left)
	}
}
