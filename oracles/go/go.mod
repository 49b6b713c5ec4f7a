module gvg/oracles/go

go 1.24
