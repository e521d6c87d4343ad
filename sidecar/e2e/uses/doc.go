// Package uses tests what other people and programs do with the tags of a running Akin: fetch priors, ask the PACS,
// export cohorts, and call the API through a generated client.
package uses
