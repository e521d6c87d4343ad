// Package syslog tests the copy of the audit log that goes to a syslog receiver, beside rsyslog.
package syslog
