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
	// statusURL is where it reports its number of objects.
	statusURL string
}

// starter starts a receiver that keeps its files in dir.
type starter func(dir string) (*receiver, error)

// launch runs a command, with the path of a configuration file as a further argument.
// The configuration is a format with two numbers: a free DICOM port, and then a free HTTP port.
func launch(dir, configuration, statusPath string, command ...string) (*receiver, error) {
	ports, err := freePorts(2)
	if err != nil {
		return nil, err
	}
	dicomPort, httpPort := ports[0], ports[1]
	path := filepath.Join(dir, "configuration")
	if err := os.WriteFile(path, fmt.Appendf(nil, configuration, dicomPort, httpPort), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(command[0], append(command[1:], path)...)
	cmd.Env = environment
	cmd.Dir = dir
	r := &receiver{cmd: cmd, port: dicomPort, statusURL: fmt.Sprint("http://127.0.0.1:", httpPort, statusPath)}
	return r, cmd.Start()
}

// freePorts returns unused ports. It keeps each open until it has them all, so that they differ.
func freePorts(count int) (ports []int, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// orthancConfiguration keeps Orthanc's defaults, by which it syncs each file.
const orthancConfiguration = `{
	"DicomPort": %d,
	"HttpPort": %d,
	"DicomAet": "BENCH",
	"RemoteAccessAllowed": false,
	"SyncStorageArea": true
}`

const akinConfiguration = `encoder = 'none'
[learning]
automatic = false
[dicom]
listen = '127.0.0.1:%d'
ae_title = 'BENCH'
[http]
listen = '127.0.0.1:%d'
`

func startOrthanc(dir string) (*receiver, error) {
	return launch(dir, orthancConfiguration, "/statistics", "/usr/sbin/Orthanc")
}

func akinStarter(program string) starter {
	return func(dir string) (*receiver, error) {
		return launch(dir, akinConfiguration, "/api/v1/status", program, "serve", "--config")
	}
}

func (r *receiver) stop() {
	_ = r.cmd.Process.Kill()
	_ = r.cmd.Wait()
}

// await waits until the receiver answers, and has so many objects in its index.
func (r *receiver) await(want int) error {
	deadline := time.Now().Add(5 * time.Minute)
	for time.Now().Before(deadline) {
		if r.count() == want {
			return nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	return fmt.Errorf("%s has %d objects, not %d", r.cmd.Path, r.count(), want)
}

// count returns the receiver's number of objects, or -1 if there is no answer.
func (r *receiver) count() int {
	request, _ := http.NewRequest(http.MethodGet, r.statusURL, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return -1
	}
	defer response.Body.Close()
	// Orthanc's answer has the first field, and Akin's the second.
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
