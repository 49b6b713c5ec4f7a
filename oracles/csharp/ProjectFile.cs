using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Microsoft.Build.Evaluation;

/// <summary>What MSBuild makes of a project file, for its newest target framework. No target is run.</summary>
sealed record ProjectFile(
    string AssemblyName, string[] Sources, string[] References, string[] Constants, string Preamble)
{
    const ProjectLoadSettings Lenient =
        ProjectLoadSettings.IgnoreMissingImports | ProjectLoadSettings.IgnoreInvalidImports;

    public static void UseSdk(string sdk)
    {
        Environment.SetEnvironmentVariable("MSBUILD_EXE_PATH", Path.Join(sdk, "MSBuild.dll"));
        Environment.SetEnvironmentVariable("MSBuildSDKsPath", Path.Join(sdk, "Sdks"));
        Environment.SetEnvironmentVariable("MSBuildEnableWorkloadResolver", "false");
        Environment.SetEnvironmentVariable("MSBUILDDISABLENUGETSDKRESOLVER", "1");
    }

    public static ProjectFile Read(string path)
    {
        var project = new Project(path, null, null, ProjectCollection.GlobalProjectCollection, Lenient);
        if (List(project, "TargetFrameworks").MaxBy(ModernVersion) is { } framework)
        {
            project.SetGlobalProperty("TargetFramework", framework);
            project.ReevaluateIfNecessary();
        }
        string[] Paths(string type) => [.. project.GetItems(type)
            .Where(item => item.GetMetadataValue("OutputItemType") != "Analyzer")
            .Select(item => Path.GetFullPath(item.EvaluatedInclude.Replace('\\', '/'), project.DirectoryPath))
            .Distinct()
            .Where(File.Exists)];
        string name = project.GetPropertyValue("AssemblyName");
        return new ProjectFile(
            name == "" ? Path.GetFileNameWithoutExtension(path) : name,
            Paths("Compile"),
            Paths("ProjectReference"),
            [.. List(project, "DefineConstants"), .. ImplicitConstants(project)],
            string.Join('\n', Usings(project).Concat(Friends(project))));
    }

    static string[] List(Project project, string property) => project.GetPropertyValue(property)
        .Split([';', ','], StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries);

    static int ModernVersion(string framework) =>
        Regex.Match(framework, @"^net(\d+)\.") is { Success: true } match ? int.Parse(match.Groups[1].Value) : 0;

    /// <summary>Such as NET8_0_OR_GREATER, which the SDK adds in a target.</summary>
    static IEnumerable<string> ImplicitConstants(Project project)
    {
        if (!Version.TryParse(project.GetPropertyValue("TargetFrameworkVersion").TrimStart('v'), out var target))
        {
            return [];
        }
        string family = project.GetPropertyValue("TargetFrameworkIdentifier").TrimStart('.');
        string Spell(Version version) => family switch
        {
            "NETFramework" => "NET" + version.ToString().Replace(".", ""),
            "NETCoreApp" when version.Major >= 5 => $"NET{version.Major}_{version.Minor}",
            _ => $"{family.ToUpperInvariant()}{version.Major}_{version.Minor}",
        };
        var earlier = project.GetItems($"Supported{family}TargetFramework")
            .Select(item => Version.Parse(item.EvaluatedInclude.Split("=v")[1]))
            .Where(version => version <= target)
            .Select(version => Spell(version) + "_OR_GREATER");
        string[] modern = family == "NETCoreApp" && target.Major >= 5 ? ["NET"] : [];
        return [family.ToUpperInvariant(), Spell(target), .. modern, .. earlier];
    }

    static IEnumerable<string> Usings(Project project) => project.GetItems("Using").Select(item =>
    {
        string alias = item.GetMetadataValue("Alias");
        bool isStatic = item.GetMetadataValue("Static").Equals("true", StringComparison.OrdinalIgnoreCase);
        return $"global using {(isStatic ? "static" : alias == "" ? "" : alias + " =")} {item.EvaluatedInclude};";
    });

    static IEnumerable<string> Friends(Project project) => project.GetItems("AssemblyAttribute")
        .Where(item => item.EvaluatedInclude.Contains("InternalsVisibleTo"))
        .Select(item => item.GetMetadataValue("_Parameter1"))
        .Concat(project.GetItems("InternalsVisibleTo").Select(item => item.EvaluatedInclude))
        .Select(friend => $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{friend}\")]");
}
