package config

import (
	"errors"
	"fmt"
	"strings"
)

// Database names the PostgreSQL database that the nodes of a cluster share. Without one, Akin keeps SQLite in its data folder.
type Database struct {
	URL Secret `toml:"url"`
}

// Clustered tells whether this is a node that keeps nothing of its own.
func (c *Config) Clustered() bool { return c.Database.URL != "" }

// completeCluster refuses what only works on one machine.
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
			return fmt.Errorf(`archives.%s: a cluster needs retrieve = "get", since C-MOVE may answer another node than the one that asked`, name)
		}
	}
	return nil
}
