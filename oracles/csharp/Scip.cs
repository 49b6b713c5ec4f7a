using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;

/// <summary>The messages of scip.proto that the index needs, each as a field of the one that holds it.</summary>
static class Scip
{
    public const int Import = 2;

    const int IsDefinition = 1;
    const int Utf16Columns = 2;

    const int IndexMetadata = 1;
    const int IndexDocuments = 2;
    const int MetadataToolInfo = 2;
    const int MetadataProjectRoot = 3;
    const int ToolInfoName = 1;
    const int DocumentRelativePath = 1;
    const int DocumentOccurrences = 2;
    const int DocumentSymbols = 3;
    const int DocumentLanguage = 4;
    const int DocumentPositionEncoding = 6;
    const int OccurrenceRange = 1;
    const int OccurrenceSymbol = 2;
    const int OccurrenceSymbolRoles = 3;
    const int OccurrenceEnclosingRange = 7;
    const int InformationSymbol = 1;
    const int InformationRelationships = 4;
    const int RelationshipSymbol = 1;
    const int RelationshipIsImplementation = 3;

    public static byte[] Metadata(string root) => Field(
        IndexMetadata,
        Field(MetadataToolInfo, Text(ToolInfoName, "Roslyn")),
        Text(MetadataProjectRoot, new Uri(root).AbsoluteUri));

    public static byte[] Document(string path, IEnumerable<byte[]> fields) => Field(
        IndexDocuments,
        [
            Text(DocumentRelativePath, path),
            Text(DocumentLanguage, "CSharp"),
            Number(DocumentPositionEncoding, Utf16Columns),
            .. fields,
        ]);

    public static byte[] Occurrence(int[] range, string symbol, int roles) =>
        Field(DocumentOccurrences, OccurrenceFields(range, symbol, roles));

    public static byte[] Definition(int[] range, string symbol, int[] whole) => Field(
        DocumentOccurrences,
        [.. OccurrenceFields(range, symbol, IsDefinition), Field(OccurrenceEnclosingRange, Varints(whole))]);

    public static byte[] Information(string symbol, IEnumerable<string> implemented) => Field(
        DocumentSymbols,
        [
            Text(InformationSymbol, symbol),
            .. implemented.Select(other => Field(
                InformationRelationships,
                Text(RelationshipSymbol, other),
                Number(RelationshipIsImplementation, 1))),
        ]);

    static byte[][] OccurrenceFields(int[] range, string symbol, int roles) =>
        [Field(OccurrenceRange, Varints(range)), Text(OccurrenceSymbol, symbol), Number(OccurrenceSymbolRoles, roles)];

    static byte[] Field(int id, params byte[][] parts) =>
        [.. Varints(id << 3 | 2, parts.Sum(part => part.Length)), .. parts.SelectMany(part => part)];

    static byte[] Text(int id, string value) => Field(id, Encoding.UTF8.GetBytes(value));

    static byte[] Number(int id, int value) => Varints(id << 3, value);

    static byte[] Varints(params int[] values)
    {
        var bytes = new MemoryStream();
        var writer = new BinaryWriter(bytes);
        Array.ForEach(values, writer.Write7BitEncodedInt);
        return bytes.ToArray();
    }
}
