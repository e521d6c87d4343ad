package testrig

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

const pixelmedJar = "/usr/share/java/pixelmed.jar"

var complaint = regexp.MustCompile(`(?m)^Error.*$`)

// CheckIOD fails the test unless dciodvfy finds no error in an object.
func CheckIOD(t testing.TB, object []byte) {
	t.Helper()
	if out := Run(t, "dciodvfy", "-new", WriteFile(t, t.TempDir(), "object.dcm", object)); complaint.MatchString(out) {
		t.Errorf("dciodvfy:\n%s", out)
	}
}

// CheckTemplates fails the test unless PixelMed finds no error in a structured
// report, and returns what it printed. It exits with 0 whatever it finds.
func CheckTemplates(t testing.TB, report []byte) string {
	t.Helper()
	if _, err := os.Stat(pixelmedJar); err != nil {
		Missing(t, "Debian's package pixelmed-apps")
	}
	out := Run(t, "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"-Djdk.xml.xpathExprOpLimit=0", "-Djdk.xml.xpathExprGrpLimit=0", "-Djdk.xml.xpathTotalOpLimit=0",
		"-cp", pixelmedJar, "com.pixelmed.validate.DicomSRValidator", WriteFile(t, t.TempDir(), "report.dcm", report))
	if complaint.MatchString(out) || !strings.Contains(out, "IOD validation complete") {
		t.Errorf("PixelMed:\n%s", out)
	}
	return out
}
