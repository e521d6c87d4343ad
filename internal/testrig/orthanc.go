package testrig

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// These paths are where Debian's packages orthanc and orthanc-dicomweb put their files.
const (
	orthancProgram = "/usr/sbin/Orthanc"
	// DICOMwebPlugin is in the Plugins of every [Orthanc], unless its settings replace them.
	DICOMwebPlugin = "/usr/share/orthanc/plugins/libOrthancDicomWeb.so"
)

// Orthanc is a real Orthanc server with a database of its own.
type Orthanc struct {
	*Process
	URL string

	t          testing.TB
	configPath string
}

// StartOrthanc starts Orthanc with its DICOMweb plugin. settings add to its configuration, or override it.
func StartOrthanc(t testing.TB, settings map[string]any) *Orthanc {
	t.Helper()
	require(t, "Debian's packages orthanc and orthanc-dicomweb", checkOrthanc)

	dir := t.TempDir()
	port := FreePort(t)
	config := baseOrthancConfig(dir)
	config["HttpPort"] = port
	maps.Copy(config, settings)
	configPath, err := writeOrthancConfig(dir, config)
	if err != nil {
		t.Fatal(err)
	}
	o := &Orthanc{URL: fmt.Sprintf("http://127.0.0.1:%d", port), t: t, configPath: configPath}
	o.Start()
	return o
}

// baseOrthancConfig returns the configuration of an Orthanc that keeps its files in dir.
func baseOrthancConfig(dir string) map[string]any {
	return map[string]any{
		"StorageDirectory":    dir,
		"IndexDirectory":      dir,
		"RemoteAccessAllowed": false,
		"DicomServerEnabled":  false,
		"HttpThreadsCount":    16,
		"Plugins":             []string{DICOMwebPlugin},
	}
}

func writeOrthancConfig(dir string, config map[string]any) (path string, err error) {
	content, err := json.Marshal(config)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, "orthanc.json")
	return path, os.WriteFile(path, content, 0o600)
}

// checkOrthanc starts an Orthanc that has the DICOMweb plugin and opens no port.
// It reads the log until Orthanc has started. Orthanc exits before that if it cannot load the plugin.
func checkOrthanc() error {
	if _, err := os.Stat(DICOMwebPlugin); err != nil {
		return err
	}
	return inTempDir(func(dir string) error {
		config := baseOrthancConfig(dir)
		config["HttpServerEnabled"] = false
		configPath, err := writeOrthancConfig(dir, config)
		if err != nil {
			return err
		}

		ctx, kill := context.WithTimeout(context.Background(), checkTimeout)
		defer kill()
		cmd := exec.CommandContext(ctx, orthancProgram, configPath)
		stderr, err := cmd.StderrPipe()
		if err != nil {
			return err
		}
		if err := cmd.Start(); err != nil {
			return err
		}
		defer func() {
			kill()
			_ = cmd.Wait()
		}()

		var log strings.Builder
		lines := bufio.NewScanner(stderr)
		for lines.Scan() {
			if strings.Contains(lines.Text(), "Orthanc has started") {
				return nil
			}
			fmt.Fprintln(&log, lines.Text())
		}
		return withOutput(errors.New("the server did not start"), log.String())
	})
}

// Start starts the server again after [Process.Stop], and waits until it answers.
func (o *Orthanc) Start() {
	o.t.Helper()
	o.Process = Start(o.t, []string{"TCP_NODELAY=1"}, orthancProgram, o.configPath)
	Eventually(o.t, "Orthanc to start", func() bool {
		if o.Ended() {
			o.t.Fatal("Orthanc did not start")
		}
		status, _, _ := o.Try(http.MethodGet, "/system", nil)
		return status != 0
	})
}

// Try makes a request of the REST API, which may fail. The status is 0 if Orthanc did not answer.
func (o *Orthanc) Try(method, path string, body []byte) (status int, answer []byte, err error) {
	request, err := http.NewRequest(method, o.URL+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Close = true // Orthanc drops idle connections without notice.
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// Do makes a request that must succeed. It decodes the answer into a pointer, unless that is nil.
func (o *Orthanc) Do(method, path string, body []byte, into any) []byte {
	o.t.Helper()
	status, answer, err := o.Try(method, path, body)
	if err != nil || status != http.StatusOK {
		o.t.Fatalf("Orthanc, %s %s: %d %v %.500s", method, path, status, err, answer)
	}
	if into != nil {
		if err := json.Unmarshal(answer, into); err != nil {
			o.t.Fatalf("Orthanc, %s %s: %d %v %.500s", method, path, status, err, answer)
		}
	}
	return answer
}

// Store stores an object, and returns Orthanc's ID for it.
func (o *Orthanc) Store(object []byte) string {
	o.t.Helper()
	var stored struct{ ID string }
	o.Do(http.MethodPost, "/instances", object, &stored)
	return stored.ID
}

// Reports returns the files of all the structured reports.
func (o *Orthanc) Reports() (files [][]byte) {
	o.t.Helper()
	var ids []string
	o.Do(http.MethodPost, "/tools/find", []byte(`{"Level":"Instance","Query":{"Modality":"SR"}}`), &ids)
	for _, id := range ids {
		files = append(files, o.Do(http.MethodGet, "/instances/"+id+"/file", nil, nil))
	}
	return files
}

// OrthancNode returns the settings of an Orthanc that has the AE title ORTHANC on a port, and knows
// the AE title AKIN, as the modality "akin", on another. With an identity, both use TLS.
func OrthancNode(port, akinPort int, identity *Identity) map[string]any {
	akin := map[string]any{"AET": "AKIN", "Host": "127.0.0.1", "Port": akinPort, "UseDicomTls": identity != nil}
	settings := map[string]any{
		"DicomServerEnabled":     true,
		"DicomAet":               "ORTHANC",
		"DicomPort":              port,
		"DicomCheckCalledAet":    true,
		"DicomAlwaysAllowEcho":   false,
		"DicomAlwaysAllowStore":  false,
		"DicomCheckModalityHost": true,
		"DicomModalities":        map[string]any{"akin": akin},
	}
	if identity != nil {
		settings["DicomTlsEnabled"] = true
		settings["DicomTlsPrivateKey"] = identity.Key
		settings["DicomTlsCertificate"] = identity.Certificate
		settings["DicomTlsTrustedCertificates"] = identity.Certificate
	}
	return settings
}

// PostgresIndexPlugin is where Debian's package orthanc-postgresql puts the plugin that keeps the index in PostgreSQL.
const PostgresIndexPlugin = "/usr/share/orthanc/plugins/libOrthancPostgreSQLIndex.so"

// OrthancOnPostgres returns the settings of an Orthanc that keeps its index in a database, over several connections.
// Its Plugins must have [PostgresIndexPlugin].
func OrthancOnPostgres(t testing.TB, database *Postgres) map[string]any {
	t.Helper()
	require(t, "Debian's package orthanc-postgresql", func() error {
		_, err := os.Stat(PostgresIndexPlugin)
		return err
	})
	return map[string]any{"PostgreSQL": map[string]any{
		"EnableIndex":           true,
		"ConnectionUri":         database.URL,
		"IndexConnectionsCount": 8,
		"Lock":                  false,
	}}
}
