using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.Build.Exceptions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

/// <summary>One compilation a project, which sees the projects that it refers to, .NET and ASP.NET Core.</summary>
sealed class Solution
{
    readonly string root;
    readonly MetadataReference[] framework;
    readonly Dictionary<string, ProjectFile> projects = [];
    readonly Dictionary<string, CSharpCompilation?> compiled = [];

    public Solution(string sdk, string root)
    {
        this.root = Path.TrimEndingDirectorySeparator(root) + Path.DirectorySeparatorChar;
        framework = [.. new[] { "Microsoft.NETCore.App.Ref", "Microsoft.AspNetCore.App.Ref" }
            .Select(pack => Directory.GetDirectories(Path.Join(sdk, "..", "..", "packs", pack)).MaxBy(VersionOf))
            .SelectMany(pack => Directory.GetFiles(Path.Join(pack, "ref"), "*.dll", SearchOption.AllDirectories))
            .Select(assembly => MetadataReference.CreateFromFile(assembly))];
        ProjectFile.UseSdk(sdk);
        foreach (string path in Files("*.csproj"))
        {
            try
            {
                projects[path] = ProjectFile.Read(path);
            }
            catch (InvalidProjectFileException error)
            {
                Console.Error.WriteLine($"left out {path}: {error.BaseMessage}");
            }
        }
    }

    public bool Holds(string path) => path.StartsWith(root, StringComparison.Ordinal);

    /// <summary>A repository without project files, as Unity's are, is taken for one project.</summary>
    public IEnumerable<CSharpCompilation> Compilations() => Files("*.csproj").Any()
        ? projects.Keys.Select(Compile).OfType<CSharpCompilation>()
        : [Compile(new ProjectFile("repository", [.. Files("*.cs")], [], [], ""))];

    CSharpCompilation? Compile(string path)
    {
        // The entry is null while the project is compiled, which ends a cycle of references.
        if (compiled.TryAdd(path, null))
        {
            compiled[path] = Compile(projects[path]);
        }
        return compiled[path];
    }

    CSharpCompilation Compile(ProjectFile project)
    {
        var syntax = new CSharpParseOptions(LanguageVersion.Latest, DocumentationMode.None)
            .WithPreprocessorSymbols(project.Constants.Where(SyntaxFacts.IsValidIdentifier));
        var trees = project.Sources
            .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), syntax, path))
            .Append(CSharpSyntaxTree.ParseText(project.Preamble, syntax));
        var referenced = Referenced(project, []).Select(Compile).OfType<CSharpCompilation>().ToList();
        return CSharpCompilation.Create(
            project.AssemblyName,
            trees,
            [.. framework, .. referenced.Select(other => other.ToMetadataReference())],
            new CSharpCompilationOptions(OutputKind.ConsoleApplication, allowUnsafe: true));
    }

    HashSet<string> Referenced(ProjectFile project, HashSet<string> found)
    {
        foreach (string path in project.References.Where(projects.ContainsKey).Where(found.Add))
        {
            Referenced(projects[path], found);
        }
        return found;
    }

    IEnumerable<string> Files(string pattern)
    {
        var skipped = FileAttributes.Hidden | FileAttributes.ReparsePoint;
        var options = new EnumerationOptions { RecurseSubdirectories = true, AttributesToSkip = skipped };
        return Directory.EnumerateFiles(root, pattern, options).Order(StringComparer.Ordinal);
    }

    static Version VersionOf(string pack) => Version.Parse(Path.GetFileName(pack).Split('-')[0]);
}
