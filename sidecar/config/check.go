package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"

	"example.com/akin/dimse"
)

// This file has the checks that the keys of several tables share.

// oneOf returns an error that names the key unless its value is among the allowed ones.
func oneOf[T ~string](key string, value T, allowed ...T) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%s is %q; it must be one of %q", key, value, allowed)
	}
	return nil
}

// checkURL returns an error that names the key unless its value is an HTTP address without credentials.
func checkURL(key, value string) error {
	u, err := url.Parse(value)
	isHTTPURL := err == nil && (u.Scheme == "http" || u.Scheme == "https")
	switch {
	case !isHTTPURL || u.Host == "":
		return fmt.Errorf("%s must be an http:// or https:// address", key)
	case u.User != nil:
		return fmt.Errorf("%s must not hold credentials, as it appears in logs; use username and password", key)
	}
	return nil
}

// checkTitles returns an error that names the key unless all its AE titles are valid.
func checkTitles(key string, titles ...string) error {
	for _, title := range titles {
		if !dimse.ValidAETitle(title) {
			return fmt.Errorf("%s has %q; an AE title is 1 to 16 ASCII characters, without a backslash", key, title)
		}
	}
	return nil
}

// checkDICOMURL returns an error unless the key url has the address of a DICOM node, which suits the TLS files.
func checkDICOMURL(value string, files TLS) error {
	u, err := url.Parse(value)
	isDICOMURL := err == nil && (u.Scheme == "dicom" || u.Scheme == "dicoms")
	switch {
	case !isDICOMURL || u.Port() == "" || u.User != nil:
		return errors.New(`url must be like "dicom://pacs:104", or "dicoms://pacs:2762" for TLS`)
	case u.Scheme == "dicom" && files.ClientTLS() != nil:
		return errors.New("TLS files are named, so url must start with dicoms://")
	}
	return nil
}

// checkPositive returns an error that names the key unless its value is above 0.
func checkPositive[T ~int | ~int64](key string, value T) error {
	if value <= 0 {
		return fmt.Errorf("%s is %v; it must be above 0", key, value)
	}
	return nil
}

// checkRange returns an error that names the key unless its value is from least to most.
func checkRange[T int | int64](key string, value, least, most T) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d; it must be from %d to %d", key, value, least, most)
	}
	return nil
}

// maxRetentionDays is a hundred years.
const maxRetentionDays = 100 * 366

// checkRetentionDays returns an error that names the key unless something can be kept for so many days.
func checkRetentionDays(key string, days int) error {
	return checkRange(key, days, 1, maxRetentionDays)
}

// checkProbability returns an error that names the key unless its value is from 0 to 1, which NaN is not.
func checkProbability(key string, value float64) error {
	if value >= 0 && value <= 1 {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be from 0 to 1", key, value)
}
