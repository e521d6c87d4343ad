// Package cluster tests Akin as several processes on PostgreSQL and a NATS cluster.
package cluster
