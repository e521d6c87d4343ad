package testrig

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

const (
	pixelmedJar       = "/usr/share/java/pixelmed.jar"
	pixelmedValidator = "com.pixelmed.validate.DicomSRValidator"
)

// errorLine matches a line in which dciodvfy or PixelMed reports an error.
var errorLine = regexp.MustCompile(`(?m)^Error.*$`)

// CheckIOD fails the test unless dciodvfy finds no error in an object.
func CheckIOD(t testing.TB, object []byte) {
	t.Helper()
	path := WriteFile(t, t.TempDir(), "object.dcm", object)
	output := Run(t, "dciodvfy", "-new", path)
	if errorLine.MatchString(output) {
		t.Errorf("dciodvfy:\n%s", output)
	}
}

// CheckTemplates fails the test unless PixelMed finds no error in a structured report.
// It returns what PixelMed printed.
func CheckTemplates(t testing.TB, report []byte) string {
	t.Helper()
	java := Tool(t, "java")
	require(t, "Debian's package pixelmed-apps, run by "+java, func() error { return checkPixelMed(java) })

	path := WriteFile(t, t.TempDir(), "report.dcm", report)
	output := Run(t, "java",
		// These make a short run start sooner.
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		// PixelMed's rules exceed Java's default limits on XPath expressions.
		"-Djdk.xml.xpathExprOpLimit=0", "-Djdk.xml.xpathExprGrpLimit=0", "-Djdk.xml.xpathTotalOpLimit=0",
		"-cp", pixelmedJar, pixelmedValidator, path,
	)
	// The validator exits with 0 whatever it finds, so only its output tells.
	if errorLine.MatchString(output) || !strings.Contains(output, "IOD validation complete") {
		t.Errorf("PixelMed:\n%s", output)
	}
	return output
}

// checkPixelMed starts the validator without a file, which makes it print its usage.
func checkPixelMed(java string) error {
	if _, err := os.Stat(pixelmedJar); err != nil {
		return err
	}
	return checkOutput([]string{java, "-cp", pixelmedJar, pixelmedValidator}, "Usage: DicomSRValidator")
}
