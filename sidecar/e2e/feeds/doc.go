// Package feeds tests how Akin follows an Orthanc without the plugin, through deletions and restored backups.
package feeds
