package config

import "slices"

// Port is an address that a server listens on.
type Port struct {
	// Table is the one whose key listen has the address.
	Table   string
	Address string
}

// Ports returns the ports that are turned on, in the order in which a server opens them.
func (c *Config) Ports() []Port {
	ports := []Port{{Table: "http", Address: c.HTTP.Listen}, {Table: "dicom", Address: c.DICOM.Listen}}
	if c.HL7 != nil {
		ports = append(ports, Port{Table: "hl7", Address: c.HL7.Listen})
	}
	ports = append(ports, Port{Table: "nats", Address: c.NATS.Listen})
	return slices.DeleteFunc(ports, func(port Port) bool { return port.Address == "" })
}

// Optional tells that a server does without the port if its address is in use.
func (p Port) Optional() bool { return p.Table == "dicom" && p.Address == DefaultDICOMListen }
