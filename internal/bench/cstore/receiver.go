package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var (
	token = rand.Text()
	// Without TCP_NODELAY, DCMTK and Orthanc spend most of their time waiting for acknowledgements.
	environment = append(os.Environ(), "TCP_NODELAY=1", "AKIN_TOKEN="+token)
)

// receiver is a running Akin or Orthanc.
type receiver struct {
	cmd  *exec.Cmd
	port int
	// status is the address at which it counts its objects.
	status string
}

type starter func(dir string) (*receiver, error)

// launch starts a program whose last argument is a configuration, into which it puts a DICOM and an HTTP port.
func launch(dir, configuration, statusPath string, args ...string) (*receiver, error) {
	var ports [2]int
	var held [2]net.Listener
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		held[i], ports[i] = listener, listener.Addr().(*net.TCPAddr).Port
	}
	held[0].Close()
	held[1].Close()
	path := filepath.Join(dir, "configuration")
	if err := os.WriteFile(path, fmt.Appendf(nil, configuration, ports[0], ports[1]), 0o600); err != nil {
		return nil, err
	}
	r := &receiver{exec.Command(args[0], append(args[1:], path)...), ports[0], fmt.Sprint("http://127.0.0.1:", ports[1], statusPath)}
	r.cmd.Env, r.cmd.Dir = environment, dir
	return r, r.cmd.Start()
}

// startOrthanc leaves all else at its default, by which Orthanc syncs each file.
func startOrthanc(dir string) (*receiver, error) {
	return launch(dir, `{"DicomPort": %d, "HttpPort": %d, "DicomAet": "BENCH", "RemoteAccessAllowed": false, "SyncStorageArea": true}`,
		"/statistics", "/usr/sbin/Orthanc")
}

func akinStarter(program string) starter {
	return func(dir string) (*receiver, error) {
		return launch(dir, "encoder = 'none'\n[learning]\nautomatic = false\n[dicom]\nlisten = '127.0.0.1:%d'\nae_title = 'BENCH'\n[http]\nlisten = '127.0.0.1:%d'\n",
			"/api/v1/status", program, "serve", "--config")
	}
}

func (r *receiver) stop() {
	_ = r.cmd.Process.Kill()
	_ = r.cmd.Wait()
}

// await waits until the receiver answers, and has so many objects in its index.
func (r *receiver) await(want int) error {
	for start := time.Now(); time.Since(start) < 5*time.Minute; time.Sleep(200 * time.Millisecond) {
		if r.count() == want {
			return nil
		}
	}
	return fmt.Errorf("%s has %d objects, not %d", r.cmd.Path, r.count(), want)
}

// count returns -1 if there is no answer.
func (r *receiver) count() int {
	request, _ := http.NewRequest(http.MethodGet, r.status, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return -1
	}
	defer response.Body.Close()
	var status struct {
		CountInstances int
		Archives       []struct{ Images int }
	}
	if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(&status) != nil {
		return -1
	}
	for _, archive := range status.Archives {
		status.CountInstances += archive.Images
	}
	return status.CountInstances
}

func (r *receiver) peakMB() (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	var kB int
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &kB)
	return kB >> 10, err
}
