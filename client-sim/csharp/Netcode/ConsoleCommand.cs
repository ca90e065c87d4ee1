#nullable enable
using System;
using System.Collections.Generic;

namespace Lockstep.Netcode
{
    /// <summary>A command that the game adds to the operator's console.</summary>
    public sealed class ConsoleCommand<TMatch>
    {
        /// <summary>Describes it.</summary>
        public ConsoleCommand(string name, string usage, string help, Func<TMatch, ConsoleCall, bool> run) =>
            (Name, Usage, Help, Run) = (name, usage, help, run);

        /// <summary>One or more words.</summary>
        public string Name { get; }

        /// <summary>A short name for it.</summary>
        public string? Alias { get; set; }

        /// <summary>"X Y [FACING]"; Lockstep counts the arguments against it.</summary>
        public string Usage { get; }

        /// <summary>One line.</summary>
        public string Help { get; }

        /// <summary>Reads the match and never changes it. The command fails if this gives false
        /// or throws.</summary>
        public Func<TMatch, ConsoleCall, bool> Run { get; }
    }

    /// <summary>One use of a console command.</summary>
    public sealed class ConsoleCall
    {
        internal ConsoleCall(int seat, string[] arguments) => (Seat, Arguments) = (seat, arguments);

        /// <summary>The selected player.</summary>
        public int Seat { get; }

        /// <summary>The words after the command's name. They fit its usage.</summary>
        public IReadOnlyList<string> Arguments { get; }

        /// <summary>The answer for a person, or why the command failed.</summary>
        public Sink Text { get; } = new Sink();

        /// <summary>The answer for a program: one JSON object, or nothing.</summary>
        public Sink Json { get; } = new Sink();

        /// <summary>To change the match: these bytes reach a step as
        /// <see cref="FrameEventKind.Admin"/>.</summary>
        public Sink Event { get; } = new Sink();
    }
}
