package config

import (
	"errors"
	"fmt"
	"strings"
)

// Database names the PostgreSQL database that the nodes of a cluster share.
// Without one, Akin keeps SQLite in its data folder.
type Database struct {
	URL Secret `toml:"url"`
}

// Clustered reports whether this is a node of a cluster, which keeps all its state in PostgreSQL and NATS.
func (c *Config) Clustered() bool { return c.Database.URL != "" }

// TemporaryFolder returns where large temporary files go. That is the data folder, since the system's folder is often
// small, or in memory. A node of a cluster has no data folder, and the result "" then stands for the system's.
func (c *Config) TemporaryFolder() string {
	if c.Clustered() {
		return ""
	}
	return c.Data
}

// completeCluster reads the database's URL. In a cluster, it refuses the settings that work only on one machine.
func (c *Config) completeCluster(dir string) error {
	if err := c.Database.URL.Read(dir); err != nil {
		return fmt.Errorf("database: url: %w", err)
	}
	scheme, _, _ := strings.Cut(string(c.Database.URL), "://")
	switch {
	case !c.Clustered():
		return nil
	case scheme != "postgres" && scheme != "postgresql":
		return errors.New(`database: url must be like "postgres://akin:password@host/akin"`)
	case c.NATS.URL == "":
		return errors.New("with database.url, nats.url must name the NATS servers that the nodes share")
	case len(c.Archives) == 0:
		return errors.New("with database.url, there must be an [archives.NAME]: a cluster has no built-in archive")
	}
	for name, a := range c.Archives {
		if a.Kind == Folder {
			return fmt.Errorf("archives.%s: a cluster cannot serve a folder; put the files in a PACS", name)
		}
		if a.Retrieve == ByMove {
			const reason = "since C-MOVE may answer another node than the one that asked"
			return fmt.Errorf(`archives.%s: a cluster needs retrieve = "get", %s`, name, reason)
		}
	}
	return nil
}
