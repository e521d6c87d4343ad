// Package findings tests named findings through the commands and the API of a running Akin.
package findings
