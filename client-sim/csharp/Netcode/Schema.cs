#nullable enable
using System.Collections.Generic;

namespace Lockstep.Netcode
{
    /// <summary>How a saved value is shown.</summary>
    public enum FieldType
    {
        /// <summary>With a sign.</summary>
        Int = 0,

        /// <summary>Without.</summary>
        Unsigned = 1,

        /// <summary>As Q16.16.</summary>
        Fixed = 2,
    }

    /// <summary>One value, or one array of them, in each row of a table.</summary>
    public sealed class Field
    {
        /// <summary>Describes it.</summary>
        public Field(string name, FieldType type = FieldType.Int, int length = 1) =>
            (Name, Type, Length) = (name, type, length);

        /// <summary>"health" in a report's <c>creature[3].health</c>.</summary>
        public string Name { get; }

        /// <summary>How to show it.</summary>
        public FieldType Type { get; }

        /// <summary>How many values it has.</summary>
        public int Length { get; }
    }

    /// <summary>Rows that all have the same fields. A schema is the tables that
    /// <see cref="IMatch.Save"/> writes, in order and row by row.</summary>
    public sealed class Table
    {
        /// <summary>In place of a number of rows: the table is saved as a count, then each live
        /// row behind its slot number, rising.</summary>
        public const int Sparse = 0;

        /// <summary>Describes it.</summary>
        public Table(string name, int rows, params Field[] fields) =>
            (Name, Rows, Fields) = (name, rows, fields);

        /// <summary>"creature" in a report's <c>creature[3].health</c>.</summary>
        public string Name { get; }

        /// <summary>How many follow one another, or <see cref="Sparse"/>.</summary>
        public int Rows { get; }

        /// <summary>In the order in which they are saved.</summary>
        public IReadOnlyList<Field> Fields { get; }
    }
}
