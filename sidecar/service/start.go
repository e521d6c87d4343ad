package service

import (
	"fmt"
	"net"
	"path/filepath"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/config"
)

// RoleError tells that a server cannot take the role that it was given.
type RoleError struct{ error }

// CheckStart returns why a server could not start in a role, or nil. It changes nothing, and the server and the doctor
// both call it. A new condition for a start belongs here.
//
// It leaves out what shows only on opening a port, the database or a file that the configuration names. The doctor has a
// check for each of those.
func CheckStart(cfg *config.Config, role Role) error {
	if err := role.Check(cfg); err != nil {
		return RoleError{err}
	}
	if err := checkPortsDiffer(cfg.Ports()); err != nil {
		return err
	}
	if cfg.Clustered() {
		return nil
	}
	if err := CheckOwner(cfg.Data); err != nil {
		return err
	}
	if _, _, err := access.AdministratorToken(filepath.Join(cfg.Data, tokenFile)); err != nil {
		return err
	}
	ledgerFile, err := LedgerIn(cfg.Data)
	if err != nil {
		return err
	}
	_, err = ledgerFile.Read()
	return err
}

// checkPortsDiffer returns an error if a server would take the address of one of its ports for an earlier one.
func checkPortsDiffer(ports []config.Port) error {
	for n, port := range ports {
		for _, earlier := range ports[:n] {
			if !port.Optional() && collide(earlier.Address, port.Address) {
				const format = "%s.listen is %q, but %s.listen has that port already; change one of them"
				return fmt.Errorf(format, port.Table, port.Address, earlier.Table)
			}
		}
	}
	return nil
}

// collide tells whether listening on one address takes another. The port 0 stands for any that is free.
func collide(a, b string) bool {
	hostA, portA, _ := net.SplitHostPort(a)
	hostB, portB, _ := net.SplitHostPort(b)
	isEveryHost := func(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }
	shareHost := hostA == hostB || isEveryHost(hostA) || isEveryHost(hostB)
	return shareHost && portA == portB && portA != "0"
}
