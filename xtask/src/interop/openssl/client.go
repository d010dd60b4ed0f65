// Fetches the smallest page with Go's default TLS settings, and prints the group.
//
// Usage: client CERTIFICATE ADDRESS
package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"os"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(os.Args[1])))
	connection := must(tls.Dial("tcp", os.Args[2], &tls.Config{RootCAs: roots}))
	must(io.WriteString(connection, "GET /1 HTTP/1.0\r\n\r\n"))
	state := connection.ConnectionState()
	fmt.Printf("group=%v\n%s", state.CurveID, must(io.ReadAll(connection)))
}
