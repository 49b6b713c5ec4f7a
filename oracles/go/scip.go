package main

import (
	"encoding/binary"
	"fmt"
	"net/url"
	"slices"
)

// Field numbers and values of scip.proto.
const (
	indexMetadata  = 1
	indexDocuments = 2

	metadataToolInfo    = 2
	metadataProjectRoot = 3
	toolInfoName        = 1

	documentRelativePath     = 1
	documentOccurrences      = 2
	documentLanguage         = 4
	documentPositionEncoding = 6
	utf8Offsets              = 1

	occurrenceRange       = 1
	occurrenceSymbol      = 2
	occurrenceSymbolRoles = 3
	roleDefinition        = 1
)

// occurrence counts lines and bytes from 0.
type occurrence struct {
	line, column, length int
	symbol               string
	isDefinition         bool
}

func global(namespace, name, suffix string) string {
	return fmt.Sprintf("go-types . . . `%s`/`%s`%s", namespace, name, suffix)
}

func metadata(root string) []byte {
	address := url.URL{Scheme: "file", Path: root}
	return field(indexMetadata, slices.Concat(
		field(metadataToolInfo, field(toolInfoName, []byte("go-types"))),
		field(metadataProjectRoot, []byte(address.String())),
	))
}

func document(path string, occurrences []occurrence) []byte {
	body := slices.Concat(
		field(documentRelativePath, []byte(path)),
		field(documentLanguage, []byte("go")),
		number(documentPositionEncoding, utf8Offsets),
	)
	for _, o := range occurrences {
		message := slices.Concat(
			field(occurrenceRange, varints(o.line, o.column, o.column+o.length)),
			field(occurrenceSymbol, []byte(o.symbol)),
		)
		if o.isDefinition {
			message = append(message, number(occurrenceSymbolRoles, roleDefinition)...)
		}
		body = append(body, field(documentOccurrences, message)...)
	}
	return field(indexDocuments, body)
}

// field encodes a string, a message or packed numbers.
func field(id int, value []byte) []byte {
	return append(varints(id<<3|2, len(value)), value...)
}

func number(id, value int) []byte {
	return varints(id<<3, value)
}

func varints(values ...int) (encoded []byte) {
	for _, value := range values {
		encoded = binary.AppendUvarint(encoded, uint64(value))
	}
	return encoded
}
